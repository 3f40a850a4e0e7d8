import type { Job } from '../base/job';
import { count } from '../base/words';
import { hasKeys } from '../findings/presentation';
import { type Entry, headings, type Sheet } from '../findings/sheets';
import { type Report, sheetBatches } from './report';

export const escaped = (text: string) => text.replace(/[&<>"]/g, (c) => `&#${c.charCodeAt(0)};`);

const STYLE = `
body { font: 13px/1.45 system-ui, sans-serif; color: #1c2128; margin: 2rem auto; padding: 0 1.5rem; max-width: 76rem; font-variant-numeric: tabular-nums }
h1 { font-size: 22px; margin: 0 0 .75rem }
h2 { font-size: 15px; margin: 1.75rem 0 .5rem; break-after: avoid }
.verdict { font-size: 15px; padding: .7rem 1rem; border: 1px solid #c9cfd6; border-left: 4px solid #b42318; border-radius: 4px }
.verdict.success { border-left-color: #1a7f4b } .verdict.warning { border-left-color: #b25e09 }
.verdict b { text-transform: capitalize }
table { border-collapse: collapse; width: 100% }
th, td { text-align: left; vertical-align: top; padding: 3px 10px 3px 0; border-bottom: 1px solid #e3e6ea; white-space: pre-wrap; overflow-wrap: break-word }
thead th { border-bottom: 2px solid #1c2128 } tr { break-inside: avoid }
.facts { break-inside: avoid } .facts th { width: 11rem; font-weight: 500; color: #57606a } .facts td { overflow-wrap: anywhere }
.n { text-align: right; width: 1%; white-space: nowrap } i { color: #6e7781 }
@page { size: landscape; margin: 12mm }
@media print { body { margin: 0; padding: 0; max-width: none; font-size: 9pt } td, th { overflow-wrap: anywhere } }`;

const cellHtml = (cell: Entry) =>
  typeof cell === 'number' ? `<td class="n">${cell}` : `<td>${cell === null ? '<i>empty</i>' : escaped(cell)}`;

async function* table(title: string, sheet: Sheet, job: Job): AsyncGenerator<string> {
  const head = headings(sheet)
    .map((name) => `<th scope="col">${escaped(name)}`)
    .join('');
  yield `<h2>${escaped(title)} (${count(sheet.length)})</h2><table><thead><tr>${head}</thead><tbody>\n`;
  for await (const rows of sheetBatches(sheet, job))
    yield rows.map((row) => `<tr>${row.map(cellHtml).join('')}\n`).join('');
  yield '</tbody></table>\n';
}

/** One page that needs nothing else and runs no script. */
export async function* htmlReport({ title, audit, summary, sections }: Report, job: Job): AsyncGenerator<string> {
  yield `<!doctype html><html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>${escaped(title)}</title><style>${STYLE}</style>
<main><h1>${escaped(title)}</h1><p class="verdict ${audit.status}"><b>${audit.status}.</b> ${escaped(audit.verdict)}</p>\n`;
  for (const block of summary) {
    const facts = block.facts.map(
      ([label, value]) =>
        `<tr><th scope="row">${escaped(label)}<td>${typeof value === 'number' ? count(value) : escaped(value)}`,
    );
    yield `<h2>${escaped(block.title)}</h2><table class="facts">${facts.join('')}</table>\n`;
  }
  for (const section of sections) {
    if (section.nearDuplicates) yield* table(`${section.title}: near duplicates`, section.nearDuplicates, job);
    if (section.rows.length === 0) continue;
    if (hasKeys(section.found)) yield* table(`${section.title}: keys`, section.keys(), job);
    yield* table(`${section.title}: rows`, section.rows, job);
  }
  yield '</main></html>\n';
}
