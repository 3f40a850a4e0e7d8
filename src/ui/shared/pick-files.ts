/** Opens the browser's file chooser. */
export function pickFiles(receive: (files: File[]) => void, { accept = '', multiple = true } = {}): void {
  const input = Object.assign(document.createElement('input'), { type: 'file', accept, multiple });
  input.addEventListener('change', () => input.files?.length && receive([...input.files]));
  input.click();
}
