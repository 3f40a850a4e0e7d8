import { Button } from '@mantine/core';
import { useWindowEvent } from '@mantine/hooks';
import {
  Component,
  type ComponentType,
  lazy,
  type ReactNode,
  Suspense,
  useDeferredValue,
  useEffect,
  useState,
} from 'react';
import { Route, Switch, useLocation } from 'wouter';
import { useActions } from '../backend/act';
import { useWorkspace } from '../backend/client';
import { Home } from '../home/Home';
import { Blank } from '../shared/Screen';
import { Waiting } from '../shared/Waiting';
import { Confirmation } from './confirm';
import { Dropping } from './dropping';
import { Sidebar } from './Sidebar';

const loaders: (() => Promise<unknown>)[] = [];

/** A screen whose code comes behind the first paint. Once here it is used directly: suspending costs 300 ms even then. */
function deferred<Props extends object>(fetch: () => Promise<{ default: ComponentType<Props> }>) {
  let Loaded: ComponentType<Props> | undefined;
  const load = async () => {
    const module = await fetch();
    Loaded = module.default;
    return module;
  };
  const Lazy = lazy(load);
  loaders.push(load);
  return function Deferred(props: Props) {
    const [Screen] = useState<ComponentType<Props>>(() => Loaded ?? Lazy);
    return <Screen {...props} />;
  };
}

const DatasetScreen = deferred(() => import('../dataset/DatasetScreen'));
const DtpScreen = deferred(() => import('../dtp/DtpScreen'));
const RunScreen = deferred(() => import('../run/RunScreen'));
const RunsScreen = deferred(() => import('../run/RunsScreen'));
const ReferencesScreen = deferred(() => import('../references/ReferencesScreen'));
const TestsScreen = deferred(() => import('../tests/TestsScreen'));
const WorkspaceScreen = deferred(() => import('../workspace/WorkspaceScreen'));

const reload = <Button onClick={() => location.reload()}>Reload</Button>;

class Boundary extends Component<{ children: ReactNode }, { failed: boolean }> {
  override state = { failed: false };
  static getDerivedStateFromError = () => ({ failed: true });

  override render() {
    return this.state.failed ? (
      <Blank title="This screen could not be shown" text="Your saved work is safe." action={reload} />
    ) : (
      this.props.children
    );
  }
}

function Screens({ location }: { location: string }) {
  const ready = useWorkspace((state) => state.overview !== undefined);
  useEffect(() => {
    if (ready) for (const load of loaders) load().catch(() => {});
  }, [ready]);
  return (
    <Boundary key={location.split('/', location.startsWith('/tests') ? 2 : 3).join('/')}>
      <Suspense>
        <Switch location={location}>
          <Route path="/" component={Home} />
          {!ready && <Route>{null}</Route>}
          <Route path="/datasets/:code" component={DatasetScreen} />
          <Route path="/dtps/:id/:tab?" component={DtpScreen} />
          <Route path="/runs" component={RunsScreen} />
          <Route path="/runs/:number" component={RunScreen} />
          <Route path="/references" component={ReferencesScreen} />
          <Route path="/tests/:id?" component={TestsScreen} />
          <Route path="/workspace" component={WorkspaceScreen} />
          <Route>
            <Blank title="There is nothing at this address" />
          </Route>
        </Switch>
      </Suspense>
    </Boundary>
  );
}

/** A double click acts once, even if the first click has put another button under the pointer. */
function ignoreSecondClick(event: MouseEvent): void {
  const button = (event.target as Element).closest?.('button, a');
  if (event.detail < 2 || !button || button.hasAttribute('data-repeats')) return;
  event.preventDefault();
  event.stopPropagation();
}

export function App() {
  const failure = useWorkspace((state) => state.failure);
  const takeOver = useWorkspace((state) => state.takeOver);
  const [action] = useActions((state) => state.running);
  const [wanted] = useLocation();
  // Deferred, a screen is rendered in slices, and the page keeps answering meanwhile.
  const location = useDeferredValue(wanted);
  useWindowEvent('click', ignoreSecondClick, { capture: true });
  // Closing the tab would end the work, so the browser asks first.
  useWindowEvent('beforeunload', (event) => action && event.preventDefault());
  if (takeOver || failure) {
    const useHere = (
      <Button variant="filled" onClick={takeOver}>
        Use it here
      </Button>
    );
    const elsewhere =
      'One tab at a time works on the workspace, so that nothing is overwritten. Taking over stops any run in the other tab.';
    return (
      <main>
        {takeOver ? (
          <Blank title="Tieout is open in another tab" text={elsewhere} action={useHere} />
        ) : (
          <Blank title="The workspace cannot be opened" text={failure?.message} action={reload} />
        )}
      </main>
    );
  }
  return (
    <div className="shell">
      <Sidebar />
      <main aria-busy={location !== wanted}>
        <Screens location={location} />
        {action && <Waiting key={action.job.id} job={action.job} title={action.title} className="card waiting" />}
      </main>
      <Dropping />
      <Confirmation />
    </div>
  );
}
