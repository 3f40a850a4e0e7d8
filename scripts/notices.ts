import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Plugin } from 'vite';

function notice(folder: string): string {
  const { name, version, license } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
  const files = readdirSync(folder, { withFileTypes: true }).filter(
    (entry) => entry.isFile() && /^(?:licen[cs]e|copying|notice)/i.test(entry.name),
  );
  const texts = files.map((file) => readFileSync(join(folder, file.name), 'utf8').trim());
  return `${'='.repeat(80)}\n${name} ${version} (${license})\n\n${texts.join('\n\n')}\n`;
}

/** Writes the licence of every package in a build. Vite's own option leaves out workers, so `collect` goes in theirs too. */
export function notices(): { collect(): Plugin; write: Plugin } {
  const folders = new Set<string>();
  return {
    collect: () => ({
      name: 'collect-notices',
      moduleParsed({ id }) {
        const folder = /^[^\0]*\/node_modules\/(?:@[^/]+\/)?[^/]+/.exec(id)?.[0];
        if (folder) folders.add(folder);
      },
    }),
    write: {
      name: 'write-notices',
      generateBundle() {
        this.emitFile({
          type: 'asset',
          fileName: 'third-party-notices.txt',
          source: [...folders].sort().map(notice).join('\n'),
        });
      },
    },
  };
}
