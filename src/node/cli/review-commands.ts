import type { Command } from 'commander';
import { act } from './act';
import { planOutput, writeOutput } from './output';
import { print } from './terminal';
import { requireWorkspace, runNumber } from './workspace-commands';

export function addReviewCommands(program: Command): void {
  const command = (name: string, description: string) =>
    program
      .command(name)
      .description(description)
      .argument('<run>', 'a run’s number, or last')
      .requiredOption('--workspace <dir>', 'the workspace that holds it');

  command('sign', 'record who reviewed a run, and keep it and its inputs for good')
    .requiredOption('--name <name>', 'who reviewed it')
    .option('--comment <text>')
    .action((given: string, options: { workspace: string; name: string; comment?: string }) =>
      act(options, async (session) => {
        await requireWorkspace(options.workspace);
        const run = await runNumber(session, given);
        await session.call('sign', { run, name: options.name, comment: options.comment });
        print(`Run ${run} is signed off by ${options.name}. This is a record, not a cryptographic signature.`);
        return 0;
      }),
    );

  command('evidence', 'write a zip of a run’s inputs, DTP, exceptions and report')
    .requiredOption('--out <file>', 'a .zip')
    .action((given: string, options: { workspace: string; out: string }) =>
      act(options, async (session) => {
        await requireWorkspace(options.workspace);
        const out = await planOutput(session, options.out, ['zip']);
        await writeOutput(session, out, await session.call('evidence', { run: await runNumber(session, given) }));
        return 0;
      }),
    );
}
