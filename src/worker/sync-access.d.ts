/** Workers have this, but TypeScript's DOM and worker libraries cannot be used together. */
interface FileSystemFileHandle {
  createSyncAccessHandle(): Promise<{ write(bytes: Uint8Array): number; flush(): void; close(): void }>;
}
