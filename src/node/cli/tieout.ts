#!/usr/bin/env node
import { Command, CommanderError, InvalidArgumentError } from 'commander';
import { version } from '../../../package.json';
import { fail } from './act';
import { addHistoryCommands } from './history-commands';
import { addOperationCommands } from './operation-commands';
import { addReviewCommands } from './review-commands';
import { warn } from './terminal';
import { addTestCommand } from './test-command';
import { addWorkspaceCommands } from './workspace-commands';

function port(text: string): number {
  if (!/^\d+$/.test(text) || Number(text) > 65_535) throw new InvalidArgumentError('Use a number from 0 to 65535.');
  return Number(text);
}

const program = new Command('tieout')
  .description(
    'Check missing keys and delete duplicates in CSV and Excel exports.\nExit status: 0 success, 1 warning, 2 error.',
  )
  .version(version)
  .showHelpAfterError('(add --help to see the options)')
  .exitOverride();

program
  .command('serve', { isDefault: true })
  .description('serve the cockpit on this machine, and print its address')
  .argument('[project.cat.yaml]', 'a project file, for its connections and tests')
  .option('--port <n>', 'default 4380; 0 picks a free one', port)
  .option('--workspace <dir>', 'show this folder’s workspace in place of the browser’s own')
  .action(async (project: string | undefined, options: { port?: number; workspace?: string }) =>
    (await import('./serve')).serve({ ...options, project }),
  );

addOperationCommands(program);
addWorkspaceCommands(program);
addTestCommand(program);
addReviewCommands(program);
addHistoryCommands(program);

// Node's own status for a crash is 1, which here means a warning.
process.on('uncaughtException', (error) => {
  fail(error);
  process.exit(2);
});
// With no stderr there is nowhere to say anything, and the result still stands.
process.stderr.on('error', () => {});
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  // A reader such as `head` may close the pipe early, and a terminal may be closed.
  if (error.code === 'EPIPE' || error.code === 'EIO') return;
  process.once('exit', () => {
    process.exitCode = 2;
  });
  warn(`tieout: The result could not be printed (${error.code}). If there is a workspace, the run is saved in it.`);
});

await program.parseAsync().catch((error) => {
  if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? 0 : 2;
  else fail(error);
});
