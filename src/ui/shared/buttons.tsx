import { ActionIcon, Button, Menu } from '@mantine/core';
import { type Icon, IconChevronDown, IconDots, IconDownload } from '@tabler/icons-react';
import type { ReactNode } from 'react';
import type { TableId } from '../../core/api/views';
import type { Download, ExportFormat, ReportFormat } from '../../core/reports/download';
import { act } from '../backend/act';
import { type ClientJob, save } from '../backend/client';

export function IconButton({
  icon: Picture,
  label,
  ...rest
}: {
  icon: Icon;
  label: string;
  onClick(): void;
  disabled?: boolean;
  /** Lets a quick second click count, as it should for Undo. */
  'data-repeats'?: boolean;
}) {
  return (
    <ActionIcon aria-label={label} title={label} h={30} bg={rest.disabled ? 'transparent' : undefined} {...rest}>
      <Picture size={15} />
    </ActionIcon>
  );
}

const WRAPPING = {
  root: { height: 'auto', minHeight: 30, maxWidth: '100%', paddingBlock: 6 },
  label: { whiteSpace: 'normal', textAlign: 'left', lineHeight: 1.25 },
} as const;

/** A button whose label may need several lines. */
export const AnswerButton = (props: { onClick(): void; children: ReactNode }) => (
  <Button styles={WRAPPING} {...props} />
);

export function MoreMenu({ label, children }: { label: string; children: ReactNode }) {
  return (
    <Menu>
      <Menu.Target>
        <ActionIcon aria-label={label} size={32}>
          <IconDots size={17} />
        </ActionIcon>
      </Menu.Target>
      <Menu.Dropdown>{children}</Menu.Dropdown>
    </Menu>
  );
}

export const download = (make: (job: ClientJob) => Promise<Download>) =>
  act('Preparing the download', async (job) => save(await make(job)), { mayRepeat: true });

interface DownloadProps<Format> {
  label: string;
  primary?: boolean;
  formats: [Format, string][];
  /** With no format for a click on the button itself. */
  make(job: ClientJob, format?: Format): Promise<Download>;
  /** More menu items. */
  children?: ReactNode;
}

export function DownloadButton<Format extends string>({
  label,
  primary,
  formats,
  make,
  children,
}: DownloadProps<Format>) {
  const variant = primary ? 'filled' : 'default';
  return (
    <Button.Group style={{ flex: 'none' }}>
      <Button variant={variant} leftSection={<IconDownload size={15} />} onClick={() => download(make)}>
        {label}
      </Button>
      <Menu>
        <Menu.Target>
          <Button
            variant={variant}
            px={6}
            ml={primary ? 1 : 0}
            aria-label={`Formats for ${label.replace('Download', '').trim() || 'download'}`}
          >
            <IconChevronDown size={14} />
          </Button>
        </Menu.Target>
        <Menu.Dropdown>
          {formats.map(([format, text]) => (
            <Menu.Item key={format} onClick={() => download((job) => make(job, format))}>
              {text}
            </Menu.Item>
          ))}
          {children}
        </Menu.Dropdown>
      </Menu>
    </Button.Group>
  );
}

export const REPORTS: [ReportFormat, string][] = [
  ['csv', 'CSV: one line per anomaly'],
  ['xlsx', 'Excel: summary, anomalies and keys'],
  ['html', 'HTML: one page to print or file'],
];
export const EXPORTS: [ExportFormat, string][] = [
  ['csv', 'CSV'],
  ['xlsx', 'Excel'],
];

/** With no anomalies a CSV would be a bare header, so the button then gives the page that states the audit. */
export const ReportButton = ({
  run,
  hasRows,
  ...rest
}: {
  run: number;
  hasRows: boolean;
  primary?: boolean;
  children?: ReactNode;
}) => (
  <DownloadButton
    label="Download report"
    {...rest}
    formats={REPORTS}
    make={(job, format) => job.call('report', { audit: run, format: format ?? (hasRows ? 'csv' : 'html') })}
  />
);

export const ExportButton = ({
  label,
  table,
  title,
  primary,
}: {
  label: string;
  table: TableId;
  title: string;
  primary?: boolean;
}) => (
  <DownloadButton
    label={label}
    primary={primary}
    formats={EXPORTS}
    make={(job, format) => job.call('exportTable', { table, title, format })}
  />
);
