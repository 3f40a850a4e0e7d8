import { execSync, spawn, spawnSync } from 'node:child_process';
import { cpSync, mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { scratchFolder } from '../support';

const sh = (command, cwd) => execSync(command, { cwd, encoding: 'utf8', stdio: ['ignore', 'pipe', 'pipe'] });

const SOURCES = {
  'a tarball': (folder) =>
    join(folder, sh(`npm pack --ignore-scripts --pack-destination "${folder}"`).trim().split('\n').at(-1)),
  'a git URL'(folder) {
    const clone = join(folder, 'clone');
    cpSync('.', clone, {
      recursive: true,
      filter: (path) => !/^(?:\.git|node_modules|dist|test-results|bench.data)$/.test(path),
    });
    sh('git init -q && git add -A && git -c user.name=Test -c user.email=test@example.com commit -qm Test', clone);
    return `git+${pathToFileURL(clone)}`;
  },
};

test.each(Object.keys(SOURCES))(
  'installed from %s, it serves the cockpit and runs both operations',
  { timeout: 600_000 },
  async (kind) => {
    const [folder, home] = [scratchFolder()(''), scratchFolder()('empty')];
    mkdirSync(home);
    sh(`npm install --no-audit --no-fund --prefix . "${SOURCES[kind](folder)}"`, home);
    cpSync('docs/examples', home, { recursive: true });
    const bin = join(home, 'node_modules/.bin/tieout');
    const tieout = (...args) =>
      JSON.parse(spawnSync(bin, [...args, '--json'], { cwd: home, encoding: 'utf8' }).stdout).operations[0];
    expect(
      tieout('check-missing-keys', 'invoices.csv', 'customers.csv', '--match', 'Customer=Id', '--report', 'r.xlsx')
        .missingRows,
    ).toBe(4);
    expect(tieout('delete-multiple-keys', 'prices.csv', '--key', 'Product').deletedRows).toBe(1);
    expect(readFileSync(join(home, 'node_modules/tieout/dist/app/third-party-notices.txt'), 'utf8')).toContain(
      '@duckdb/duckdb-wasm',
    );

    const server = spawn(bin, ['--port', '0'], { cwd: home });
    try {
      const url = await new Promise((found) =>
        server.stdout.once('data', (text) => found(/http\S+/.exec(String(text))[0])),
      );
      const script = /assets\/index-[^"]*\.js/.exec(await (await fetch(url)).text())[0];
      expect((await fetch(url + script)).headers.get('content-encoding')).toBe('gzip');
    } finally {
      server.kill();
    }
  },
);
