/** The folder of the workspace's files. Each worker opens it for itself, since WebKit cannot post a handle. */
export const storedFiles = async (): Promise<FileSystemDirectoryHandle> =>
  (await navigator.storage.getDirectory()).getDirectoryHandle('tieout-files', { create: true });
