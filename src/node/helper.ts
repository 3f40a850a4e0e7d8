// A thread that takes a part of each pass over a large file, or hashes one.

import { parentPort } from 'node:worker_threads';
import { expose, transfer } from 'comlink';
import nodeEndpoint from 'comlink/dist/esm/node-adapter.mjs';
import { passServer } from '../core/tables/scan/threads';
import { openPath, sha256Of } from './open-path';

const work = { ...passServer(openPath, transfer), sha256: sha256Of };
export type HelperWork = typeof work;

if (parentPort) expose(work, nodeEndpoint(parentPort));
