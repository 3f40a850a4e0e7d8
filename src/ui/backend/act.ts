import { notifications } from '@mantine/notifications';
import { create } from 'zustand';
import { toProblem } from '../../core/problem';
import { ClientJob, refresh } from './client';

/** What the user is waiting for. */
export const useActions = create<{ running: { title: string; job: ClientJob }[] }>(() => ({ running: [] }));

export function tell(error: unknown): void {
  const { code, message, detail } = toProblem(error);
  if (code === 'cancelled') notifications.show({ message, color: 'gray' });
  else
    notifications.show({
      message: code === 'internal' ? `${message} (${detail})` : message,
      color: 'red',
      autoClose: false,
      closeButtonProps: { 'aria-label': 'Dismiss' },
    });
}

/** One gesture: shows its progress with Cancel, brings the screens up to date after it, and says if it failed. */
export async function act<T>(title: string, work: (job: ClientJob) => Promise<T>): Promise<T | undefined> {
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
