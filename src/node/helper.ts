// A thread that takes half of each pass over a large file.
import { parentPort } from 'node:worker_threads';
import { expose, transfer } from 'comlink';
import nodeEndpoint from 'comlink/dist/esm/node-adapter.mjs';
import { helping } from '../core/tables/helping';
import { openPath } from './open-path';

if (parentPort) expose(helping(openPath, transfer), nodeEndpoint(parentPort));
