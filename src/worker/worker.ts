import { expose } from 'comlink';
import { config } from 'zod';
import { Backend } from '../core/api/backend';
import type { Connection } from '../core/api/connection';
import { toProblem } from '../core/base/problem';
import { BrowserStore } from './browser-store';
import { rehearse } from './rehearsal';
import { WasmEngine } from './wasm-engine';

// The page's policy forbids the `eval` that zod would try first.
config({ jitless: true });

const claimed = BrowserStore.claim();
const engine = new WasmEngine(async (file) => (await claimed).blob(file));
const opened = claimed.then((store) => new Backend(store, engine));

const connection: Connection = {
  call: (method, request, jobId) =>
    opened.then(
      (backend) => backend.call(method, request, jobId),
      (error) => ({ problem: toProblem(error) }),
    ),
  cancel: async (jobId) => (await opened).cancel(jobId),
  progress: async (jobId) => (await opened).progress(jobId),
  async upload(content) {
    const file = (await claimed).adopt(content);
    (await opened).workspace.accept(file);
    return file;
  },
  download: async (file) => (await claimed).blob(file),
};

const stopRehearsal = rehearse(connection);

expose({
  ...connection,
  upload(content) {
    stopRehearsal();
    return connection.upload(content);
  },
} satisfies Connection);
