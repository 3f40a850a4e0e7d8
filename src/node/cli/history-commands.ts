import { type Command, InvalidArgumentError } from 'commander';
import { Refusal } from '../../core/base/problem';
import { list, plural, quoted } from '../../core/base/words';
import type { Session } from '../session';
import { act } from './act';
import { print, printTable } from './terminal';
import { requireWorkspace, runNumber } from './workspace-commands';

function wholeNumber(text: string): number {
  if (!/^\d+$/.test(text)) throw new InvalidArgumentError('Use a whole number.');
  return Number(text);
}

async function printHistory(session: Session, dataset: string | undefined): Promise<void> {
  const { history, datasets } = await session.call('overview', {});
  const time = (iso: string) => iso.slice(0, 16).replace('T', ' ');
  if (dataset === undefined) {
    for (const done of history)
      print(`${time(done.time)}  ${done.title}${done.whyNot ? ` (no undo: ${done.whyNot})` : ''}`);
    return print(
      `Datasets: ${
        list(
          datasets.map(({ name }) => name),
          50,
        ) || 'none'
      }`,
    );
  }
  const found = datasets.find(({ name }) => name === dataset);
  if (!found) throw new Refusal('settings', `There is no dataset ${quoted(dataset)}.`);
  printTable(
    ['Version', 'Time (UTC)', 'Rows', 'Origin'],
    found.versions.map(({ number, created, rowCount, loaded, files, run, query }) => [
      number,
      time(created),
      rowCount,
      loaded ? (query?.connection ?? list(files.map(({ name }) => name))) : `run ${run}`,
    ]),
  );
}

export function addHistoryCommands(program: Command): void {
  const command = (name: string, description: string) =>
    program.command(name).description(description).requiredOption('--workspace <dir>', 'the workspace');
  const within = (options: { workspace: string }, work: (session: Session) => Promise<void>) =>
    act(options, async (session) => {
      await requireWorkspace(options.workspace);
      await work(session);
      return 0;
    });

  command('history', 'list the latest changes to a workspace, or the versions of a dataset')
    .argument('[dataset]')
    .action((dataset: string | undefined, options) => within(options, (session) => printHistory(session, dataset)));

  command('undo', 'take back the latest change, or a run with the files that came with it')
    .argument('[run]', 'a run’s number, or last')
    .action((run: string | undefined, options) =>
      within(options, async (session) => {
        const request = { run: run === undefined ? undefined : await runNumber(session, run) };
        const { dependents } = await session.call('losses', { method: 'undo', request });
        print([`Undone: ${await session.call('undo', request)}`, ...dependents].join('\n'));
      }),
    );

  command('restore', 'make an earlier version of a dataset its newest')
    .argument('<dataset>')
    .argument('<version>', 'its number, as “tieout history DATASET” lists it', wholeNumber)
    .option('--yes', 'restore it even if records would lose their surrogate keys')
    .action((dataset: string, version: number, options) =>
      within(options, async (session) => {
        const request = { dataset, version };
        const { dependents } = await session.call('losses', { method: 'restoreVersion', request });
        if (dependents.length > 0 && !options.yes)
          throw new Refusal('settings', `${dependents.join(' ')} To restore it all the same, add --yes.`);
        await session.call('restoreVersion', request);
        print(`Version ${version} of ${dataset} is the newest again.`);
      }),
    );

  command('clean-up', 'say which old runs and versions can go, or with --yes, delete them for good')
    .option('--keep-runs <n>', 'how many runs of each DTP stay, beside the signed ones', wholeNumber, 12)
    .option('--yes', 'delete them')
    .action((options: { workspace: string; keepRuns: number; yes?: boolean }) =>
      within(options, async (session) => {
        const request = { keepRuns: options.keepRuns };
        const { dependents, runs, versions, gestures } = await session.call('losses', { method: 'cleanUp', request });
        if (options.yes) await session.call('cleanUp', request);
        const what = `${plural(runs, 'run')} and ${plural(versions, 'version')}`;
        const changes = plural(gestures, 'change');
        if (options.yes) return print(`Deleted ${what}. ${changes} can no longer be undone.`);
        print([`With --yes, this deletes ${what}. ${changes} could no longer be undone.`, ...dependents].join('\n'));
      }),
    );
}
