import { spawn } from 'node:child_process';
import { cpSync, existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { DEFINITIONS } from '../src/core/operations/registry';
import { dtp } from '../src/core/runs/dtp';
import { dtpFromYaml, dtpToYaml } from '../src/core/workspace/dtp-file';
import { DTP_FORMAT } from '../src/core/workspace/format';
import { BIN, scratchFolder } from './support';

const PAGES = [
  'README.md',
  ...readdirSync('docs', { recursive: true })
    .filter((name) => name.endsWith('.md'))
    .map((name) => join('docs', name)),
];
const blocks = (page, language) =>
  [...readFileSync(page, 'utf8').matchAll(new RegExp(`\`\`\`${language}\\n(.*?)\`\`\``, 'gs'))].map(([, text]) => text);
const commandsOf = (page) =>
  blocks(page, 'sh').flatMap((text) => text.split('\n').filter((line) => line.startsWith('tieout ')));

/** Resolves to what a command wrote on stderr, once it has ended or, for a server, started. */
function complaintsOf(line, cwd) {
  const args = line
    .match(/"[^"]*"|\S+/g)
    .slice(1)
    .map((word) => word.replace(/^"|"$/g, ''));
  const child = spawn(process.execPath, [resolve(BIN), ...args, ...(args[0] === 'serve' ? ['--port', '0'] : [])], {
    cwd,
  });
  child.stdout.on('data', () => args[0] === 'serve' && child.kill());
  return child.stderr.toArray().then((parts) => parts.join(''));
}

test.each(PAGES.filter((page) => commandsOf(page).length))('the commands of %s run', async (page) => {
  const folder = scratchFolder()('examples');
  cpSync('docs/examples', folder, { recursive: true });
  for (const line of commandsOf(page)) {
    expect(await complaintsOf(line, folder), line).toBe('');
    for (const [, file] of line.matchAll(/--(?:out|report|junit) (\S+)/g))
      expect(existsSync(join(folder, file)), line).toBe(true);
  }
});

test('every operation has a page, whose YAML is a valid DTP', () => {
  for (const { id } of DEFINITIONS) {
    const [example] = blocks(`docs/operations/${id}.md`, 'yaml');
    expect(dtpFromYaml(id, `format: 1\nname: Example\noperations:\n${example}`).operations[0].operation).toBe(id);
  }
  expect(dtpFromYaml('cli.md', blocks('docs/cli.md', 'yaml')[0]).operations).toHaveLength(2);
});

test('every link leads to a file, and to a heading where it names one', () => {
  const anchorsOf = (path) =>
    readFileSync(path, 'utf8')
      .match(/^#+ .*/gm)
      .map((heading) =>
        heading
          .replace(/^#+ /, '')
          .toLowerCase()
          .replace(/[^\w -]/g, '')
          .replaceAll(' ', '-'),
      );
  const broken = PAGES.flatMap((page) =>
    [...readFileSync(page, 'utf8').matchAll(/\]\((?!http)([^)#]*)#?([^)]*)\)/g)].flatMap(([link, file, anchor]) => {
      const path = file ? join(dirname(page), file) : page;
      return existsSync(path) && (!anchor || anchorsOf(path).includes(anchor)) ? [] : `${page}: ${link}`;
    }),
  );
  expect(broken).toEqual([]);
});

test('every number and flag of the JSON Schema is read as one', () => {
  const schema = z.toJSONSchema(dtp);
  const examples = { boolean: false, integer: 1, number: 1 };
  const samples = ({ properties }) =>
    Object.entries(properties).flatMap(([key, setting]) =>
      (setting.anyOf ?? [setting]).flatMap(({ type }) => (type in examples ? [[key, examples[type]]] : [])),
    );
  const read = Object.fromEntries(samples(schema.properties.datasets.additionalProperties.properties.read));
  const withReading = { name: 'x', datasets: { T: { read } }, operations: [] };
  expect(read).toHaveProperty('fileField');
  expect(dtpFromYaml('x', dtpToYaml(withReading))).toEqual(withReading);
  for (const operation of schema.properties.operations.items.oneOf) {
    const id = operation.properties.operation.const;
    const [example] = dtpFromYaml(
      id,
      `format: 1\nname: x\noperations:\n${blocks(`docs/operations/${id}.md`, 'yaml')[0]}`,
    ).operations;
    const operations = [{ ...example, ...Object.fromEntries(samples(operation)) }];
    expect(dtpFromYaml(id, dtpToYaml({ name: 'x', operations })).operations).toEqual(operations);
  }
});

test('the JSON Schema is that of the DTP file', async () => {
  const schema = z.toJSONSchema(
    z.strictObject({ format: z.literal(DTP_FORMAT), ...dtp.shape }).meta({ title: 'Tieout DTP file' }),
    {
      target: 'draft-7',
      reused: 'ref',
      // The file reads 2026 or true as text where text is wanted.
      override({ jsonSchema }) {
        if (jsonSchema.type === 'string' && Object.keys(jsonSchema).length === 1)
          jsonSchema.type = ['string', 'number', 'boolean'];
      },
    },
  );
  await expect(`${JSON.stringify(schema, null, 2)}\n`).toMatchFileSnapshot('../docs/dtp.schema.json');
});
