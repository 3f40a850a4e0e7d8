const NAMES = ['Nordwind AG', 'Atelier Morel', 'Brightside Ltd', 'Casa Verde', 'Dunmore & Co', 'Eastgate Retail'];
const two = (n) => String(n).padStart(2, '0');

export const customers = (count = 40) =>
  `Customer,Name,Country\n${Array.from({ length: count }, (_, n) => `C${1001 + n},${NAMES[n % 6]} ${n + 1},${['DE', 'FR', 'GB', 'ES'][n % 4]}\n`).join('')}`;

/** Every 50th invoice is for a customer that `customers` lacks. */
export const invoices = (count = 1200) =>
  `Invoice,Customer,Posted,Amount,Status\n${Array.from({ length: count }, (_, n) => {
    const customer = n % 50 === 7 ? `C${2001 + (n % 7)}` : `C${1001 + ((n * 7) % 40)}`;
    return `INV-${260_001 + n},${customer},2026-11-${two(1 + (n % 30))},${(((n * 7919) % 900_000) / 100 + 12).toFixed(2)},${n % 9 ? 'posted' : 'void'}\n`;
  }).join('')}`;
