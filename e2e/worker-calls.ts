/**
 * An init script. It gives the page `backend`, the app's own worker, and `ask(method, request)` and `hand(blob)`,
 * which speak Comlink's wire format to it, so that tests and benchmarks can time from a call itself.
 */
export const EXPOSE_WORKER = `
  let started;
  const there = new Promise((resolve) => { started = resolve; });
  window.Worker = class extends Worker {
    constructor(...args) {
      super(...args);
      window.backend = this;
      started();
    }
  };
  const apply = (name, ...args) => there.then(() => new Promise((answered) => {
    const id = String(Math.random());
    backend.addEventListener('message', ({ data }) => data.id === id && answered(data.value));
    backend.postMessage({ id, type: 'APPLY', path: [name], argumentList: args.map((value) => ({ type: 'RAW', value })) });
  }));
  window.hand = async (file) => ({ name: file.name, file: await apply('upload', file) });
  window.ask = async (method, request) => {
    const { result, problem } = await apply('call', method, request, String(Math.random()));
    if (problem) throw new Error(problem.message + ' ' + (problem.detail ?? ''));
    return result;
  };
`;
