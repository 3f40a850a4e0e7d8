// A marked password goes into well-formed and mangled connection strings, and must come out nowhere.
import dns from 'node:dns';
import { readdirSync, readFileSync } from 'node:fs';
import { Socket } from 'node:net';
import { unzipSync } from 'fflate';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Session } from '../../src/node/session';
import { seeded } from '../seeded';
import { cli, scratchFolder } from '../support';
import { mockSqlServer } from './mock-sql-server';
import { mockTrino } from './mock-trino';
import { CERTIFICATE } from './servers';

const RUNS = Number(process.env.RUNS ?? 400);
/** Every password has these two words. Any part of either is a leak. */
const LEAK = /zq[xj]|qxj|xjv|jvk|kwz|wzq/i;
const JOINTS = ['', '', '', ';', ' ', '@', '/', '#', ':', ',', '=', "'", '"', '%', '?', '&', ', ', ': ', 'ü'];

const pairs = (port, password) => [
  ['host', 'localhost'],
  ['port', port],
  ['user', 'tieout'],
  ['database', 'tieout'],
  ['password', password],
  ['sslrootcert', CERTIFICATE.path],
];
const FORMS = [
  (port, password, scheme) => `${scheme}://tieout:${password}@localhost:${port}/tieout?sslrootcert=${CERTIFICATE.path}`,
  (port, password) =>
    pairs(port, password)
      .map((pair) => pair.join('='))
      .join(';'),
  (port, password) =>
    pairs(port, `'${password}'`)
      .map((pair) => pair.join('='))
      .join(' '),
];

/** Slips of the hand: a mark left out, another in its place, a name left out, or two parts swapped. */
function mangled(text, pick) {
  const parts = text.split(/(?=[-;:=@/?' ])|(?<=[-;:=@/?' ])/);
  const near = parts.findIndex((part) => LEAK.test(part)) + pick([-4, -3, -2, -1, -1, 1, 1, 2]);
  const [at, other] = [pick([near, near, pick([...parts.keys()])]), pick([...parts.keys()])];
  return pick([
    () => parts.toSpliced(at, 1),
    () => parts.toSpliced(at, 1, pick(JOINTS)),
    () => parts.toSpliced(at - 2, 3),
    () =>
      parts.map((part, place) =>
        LEAK.test(part) ? parts[other] : place === other ? parts.find((each) => LEAK.test(each)) : part,
      ),
  ])().join('');
}

/** A mangled string may name any host or port. Only this test's servers are reached, and the rest fail as Node fails. */
function confineTo(ports) {
  const { connect } = Socket.prototype;
  const { lookup } = dns;
  const unknown = (host) => Object.assign(new Error(`connect EHOSTUNREACH ${host}`), { code: 'EHOSTUNREACH' });
  vi.spyOn(dns, 'lookup').mockImplementation((host, ...rest) =>
    host === 'localhost' ? lookup(host, ...rest) : setImmediate(rest.at(-1), unknown(host)),
  );
  vi.spyOn(Socket.prototype, 'connect').mockImplementation(function (...args) {
    const [first, second] = args.flat();
    const { port, host } = typeof first === 'object' ? first : { port: first, host: second };
    if (['localhost', '127.0.0.1'].includes(host) && ports.includes(Number(port))) return connect.apply(this, args);
    this.connecting = true;
    setImmediate(() => this.destroy(unknown(`${host}:${port ?? first}`)));
    return this;
  });
  onTestFinished(() => void vi.restoreAllMocks());
}

async function servers() {
  const echo = ({ headers }, response) =>
    response
      .writeHead(401)
      .end(`Denied: ${headers['x-trino-user']} ${headers['x-trino-catalog']} ${headers['x-trino-schema']}`);
  return [
    ['Postgres@1', Number(new URL(process.env.TIEOUT_POSTGRES).port), 'postgres'],
    ['MySql@1', Number(new URL(process.env.TIEOUT_MYSQL).port), 'mysql'],
    ['SqlServer@2', (await mockSqlServer({ refuses: true })).port, 'mssql'],
    ['Trino@1', (await mockTrino({ interfere: echo })).port, 'https'],
  ];
}

const testOf = (at) => `- { Name: T${at}, Data Source: S${at}, Query: SELECT 1, Expectation: set is empty }`;
const projectOf = (sources) =>
  `Data Sources:\n${sources.join('\n')}\nTests:\n${sources.map((_, at) => testOf(at)).join('\n')}\n`;

test('no reply, result file or stored file holds any part of a password', async () => {
  const [all, file] = [await servers(), scratchFolder()];
  confineTo(all.map(([, port]) => port));
  const session = await Session.open({ project: file('p.cat.yaml', projectOf([])), workspace: file('w') });
  onTestFinished(() => session.close());
  const messages = new Set();
  for (let seed = 1; seed <= RUNS; seed++) {
    const random = seeded(seed * 7919);
    const pick = (items) => items[Math.floor(random() * items.length)];
    const [provider, port, scheme] = pick(all);
    let text = pick(provider === 'Trino@1' ? FORMS.slice(0, 1) : FORMS)(port, `Zqxjv${pick(JOINTS)}Kwzqx`, scheme);
    for (let slips = pick([0, 1, 1, 1, 2]); slips > 0; slips--) text = mangled(text, pick);
    const about = `Name: S0, Provider: ${pick([...Array(12).fill(provider), 'Csv@2'])}`;
    const source = pick([
      ...Array(4).fill(`- { ${about}, Connection string: ${JSON.stringify(text)} }`),
      `- { ${about}, Connection string: ${text} }`,
      `- ${about.replace(', ', '\n  ')}\n  Connection string: ${text}`,
    ]);
    file('p.cat.yaml', projectOf([source]));

    const outputs = [];
    const call = async (method, request) => {
      const reply = await session.backend.call(method, request, 'job');
      outputs.push(JSON.stringify(reply));
      return reply.result;
    };
    const query = { connection: 'S0', query: 'SELECT 1' };
    await call('overview', {});
    const outcomes = [];
    for (const each of (await call('projectTests', {}))?.tests ?? [])
      outcomes.push(await call('runTest', { test: each }));
    messages.add(outcomes[0]?.result.message);
    for (const format of seed % 10 ? ['junit', 'json'] : ['xlsx']) {
      const bytes = readFileSync(session.store.path((await call('testResults', { outcomes, format })).file));
      outputs.push(
        ...(format === 'xlsx' ? Object.values(unzipSync(bytes)) : [bytes]).map((part) => String(Buffer.from(part))),
      );
    }
    if (seed % 10 === 0) {
      await call('addQuery', { name: 'Q', query });
      await call('run', {
        dtp: { name: 'D', operations: [{ operation: 'expectation', expect: 'set is empty', first: query }] },
      });
    }
    expect
      .soft(
        outputs.find((output) => LEAK.test(output)),
        source,
      )
      .toBeUndefined();
  }
  for (const name of ['workspace.json', ...readdirSync(file('w/files')).map((each) => `files/${each}`)])
    expect(readFileSync(file(`w/${name}`), 'utf8')).not.toMatch(LEAK);
  for (const words of ['authentication failed', 'Access denied', 'Login failed', 'HTTP 401', 'does not support'])
    expect([...messages].join(), 'Some strings must reach each server.').toContain(words);
}, 600_000);

test('nor does anything that the command prints or writes', () => {
  const { port } = new URL(process.env.TIEOUT_POSTGRES);
  const server = `Server=localhost;Port=${port};SSL Mode=Disable`;
  const sources = [
    `host=localhost port=${port} sslmode=disable user=u password=Zqxjv`,
    `${server};Database=a, password=Zqxjv`,
    `${server};User Id=u Zqxjv;Password=x`,
    `${server};Zqxjv=1`,
  ].map((text, at) => `- { Name: S${at}, Provider: Postgres@1, Connection string: '${text}' }`);
  const file = scratchFolder();
  const outputs = ['--junit', file('j.xml'), '--report', file('r.json')];
  const { stdout, stderr } = cli(['test', file('p.cat.yaml', projectOf(sources)), ...outputs]);
  expect(stdout).toContain('4 Error');
  expect(stdout + stderr + readFileSync(file('j.xml')) + readFileSync(file('r.json'))).not.toMatch(LEAK);
});
