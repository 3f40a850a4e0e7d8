import { notifications } from '@mantine/notifications';
import { create } from 'zustand';
import { toProblem } from '../../core/base/problem';
import { ClientJob, refresh } from './client';

/** What the user is waiting for. */
export const useActions = create<{ running: { title: string; job: ClientJob }[] }>(() => ({ running: [] }));

const DISMISSABLE = { closeButtonProps: { 'aria-label': 'Dismiss' } };

export const say = (message: string, color = 'gray'): void =>
  void notifications.show({ message, color, ...DISMISSABLE });

export function tell(error: unknown): void {
  const { code, message, detail } = toProblem(error);
  if (code === 'cancelled') say(message);
  else
    notifications.show({
      message: code === 'internal' ? `${message} (${detail})` : message,
      color: 'red',
      autoClose: false,
      ...DISMISSABLE,
    });
}

/**
 * One gesture: shows its progress with Cancel, brings the screens up to date after it, and says if it failed.
 * While it is under way, another of the same title is taken for a second click, unless it `mayRepeat`.
 */
export async function act<T>(
  title: string,
  work: (job: ClientJob) => Promise<T>,
  { mayRepeat = false } = {},
): Promise<T | undefined> {
  if (!mayRepeat && useActions.getState().running.some((other) => other.title === title)) return undefined;
  const action = { title, job: new ClientJob() };
  useActions.setState(({ running }) => ({ running: [...running, action] }));
  try {
    return await work(action.job);
  } catch (error) {
    tell(error);
    return undefined;
  } finally {
    await refresh().catch(() => {});
    useActions.setState(({ running }) => ({ running: running.filter((other) => other !== action) }));
  }
}
