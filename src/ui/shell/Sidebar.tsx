import { ActionIcon, Group, Text, UnstyledButton, useComputedColorScheme, useMantineColorScheme } from '@mantine/core';
import {
  IconArrowBackUp,
  IconChecklist,
  IconDatabase,
  IconHistory,
  IconLayoutDashboard,
  IconMoon,
  IconPlus,
  IconRoute,
  IconSun,
  IconTable,
  IconUnlink,
} from '@tabler/icons-react';
import { lazy, type ReactNode, Suspense } from 'react';
import { Link, useLocation } from 'wouter';
import { count } from '../../core/base/words';
import { useOverview, useWorkspace } from '../backend/client';
import { addFiles } from '../home/arrivals';
import { startEmptyDtp } from '../home/starting';
import { paths } from '../paths';
import { pickFiles } from '../shared/pick-files';
import { StatusIcon } from '../shared/Status';
import { takeBack } from './removing';

const Update = lazy(() => import('./Update'));

const LATEST_RUNS = 6;

function Item({
  href,
  icon,
  label,
  aside,
  nested,
}: {
  href: string;
  icon: ReactNode;
  label: string;
  aside?: string;
  nested?: boolean;
}) {
  const [location] = useLocation();
  const current = location === href || (nested && location.startsWith(`${href}/`));
  return (
    <Link href={href} className="sidebar-link" aria-current={current ? 'page' : undefined} title={label}>
      {icon}
      <span className="clip" style={{ flex: 1 }}>
        {label}
      </span>
      {aside && (
        <Text span size="xs" c="dimmed">
          {aside}
        </Text>
      )}
    </Link>
  );
}

function Section({
  title,
  add,
  children,
}: {
  title: string;
  add?: { label: string; onClick(): void };
  children: ReactNode[];
}) {
  return (
    <section aria-label={title}>
      <Group justify="space-between" h={28} pl={8} mt={12}>
        <Text size="xs" c="dimmed" fw={500}>
          {title}
        </Text>
        {add && (
          <ActionIcon size={24} aria-label={add.label} title={add.label} onClick={add.onClick}>
            <IconPlus size={14} />
          </ActionIcon>
        )}
      </Group>
      {children.length ? (
        children
      ) : (
        <Text size="xs" c="dimmed" px={8}>
          None yet
        </Text>
      )}
    </section>
  );
}

export function Sidebar() {
  const { datasets, dtps, runs, history } = useOverview();
  const last = history.at(-1);
  const ready = useWorkspace((state) => state.overview !== undefined);
  const dark = useComputedColorScheme() === 'dark';
  const { setColorScheme } = useMantineColorScheme();
  const icon = { size: 15, className: 'muted' };
  return (
    <nav className="sidebar" aria-label="Main">
      <Group gap={8} px={8} h={36} mb={8}>
        <img src="icon.svg" alt="" width={22} height={22} />
        <Text fw={650} size="lg">
          Tieout
        </Text>
      </Group>
      <Item href="/" icon={<IconLayoutDashboard {...icon} />} label="Cockpit" />
      <Item href="/references" icon={<IconUnlink {...icon} />} label="Missing references" />
      <Item href="/tests" icon={<IconChecklist {...icon} />} label="Tests" nested />
      <div style={{ flex: 1, overflow: 'auto' }}>
        <Section title="Datasets" add={{ label: 'Add files', onClick: () => pickFiles(addFiles) }}>
          {datasets.map(({ name, versions }) => (
            <Item
              key={name}
              href={paths.dataset(name)}
              icon={<IconTable {...icon} />}
              label={name}
              aside={versions.at(-1)?.remote ? 'Trino' : count(versions.at(-1)?.rowCount ?? 0)}
            />
          ))}
        </Section>
        <Section title="DTPs" add={{ label: 'New DTP', onClick: startEmptyDtp }}>
          {dtps.map(({ id, dtp }) => (
            <Item key={id} href={paths.dtp(id)} icon={<IconRoute {...icon} />} label={dtp.name} nested />
          ))}
        </Section>
        <Section title="Runs">
          {runs
            .slice(-LATEST_RUNS)
            .reverse()
            .map((run) => (
              <Item
                key={run.number}
                href={paths.run(run.number)}
                icon={<StatusIcon status={run.status} />}
                label={run.dtp}
                aside={`#${run.number}`}
              />
            ))}
        </Section>
        {runs.length > 0 && <Item href="/runs" icon={<IconHistory {...icon} />} label="All runs" />}
      </div>
      <Suspense>{ready && 'serviceWorker' in navigator && <Update />}</Suspense>
      {last && !last.whyNot && (
        <UnstyledButton
          className="sidebar-link"
          display="flex"
          px={8}
          fz={13}
          title={last.title}
          onClick={() => takeBack(last)}
        >
          <IconArrowBackUp {...icon} />
          Take back last change
        </UnstyledButton>
      )}
      <Group gap={4} wrap="nowrap">
        <div style={{ flex: 1 }}>
          <Item href="/workspace" icon={<IconDatabase {...icon} />} label="Workspace" />
        </div>
        <ActionIcon
          aria-label={dark ? 'Use light colours' : 'Use dark colours'}
          onClick={() => setColorScheme(dark ? 'light' : 'dark')}
        >
          {dark ? <IconSun size={15} /> : <IconMoon size={15} />}
        </ActionIcon>
      </Group>
    </nav>
  );
}
