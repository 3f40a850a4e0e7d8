import { Button } from '@mantine/core';
import { Component, lazy, type ReactNode, Suspense, useEffect } from 'react';
import { Route, Switch, useLocation } from 'wouter';
import { useActions } from '../backend/act';
import { useWorkspace } from '../backend/client';
import { Home } from '../home/Home';
import { Blank } from '../shared/Screen';
import { Waiting } from '../shared/Waiting';
import { Confirmation } from './confirm';
import { Dropping } from './dropping';
import { Sidebar } from './Sidebar';

const screens = {
  dataset: () => import('../dataset/DatasetScreen'),
  dtp: () => import('../dtp/DtpScreen'),
  run: () => import('../run/RunScreen'),
  runs: () => import('../run/RunsScreen'),
  references: () => import('../references/ReferencesScreen'),
  workspace: () => import('../workspace/WorkspaceScreen'),
};
const DatasetScreen = lazy(screens.dataset);
const DtpScreen = lazy(screens.dtp);
const RunScreen = lazy(screens.run);
const RunsScreen = lazy(screens.runs);
const ReferencesScreen = lazy(screens.references);
const WorkspaceScreen = lazy(screens.workspace);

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

function Screens() {
  const ready = useWorkspace((state) => state.overview !== undefined);
  const [location] = useLocation();
  useEffect(() => {
    if (ready) for (const load of Object.values(screens)) load().catch(() => {});
  }, [ready]);
  return (
    <Boundary key={location.split('/', 3).join('/')}>
      <Suspense>
        <Switch>
          <Route path="/" component={Home} />
          {!ready && <Route>{null}</Route>}
          <Route path="/datasets/:code" component={DatasetScreen} />
          <Route path="/dtps/:id/:tab?" component={DtpScreen} />
          <Route path="/runs" component={RunsScreen} />
          <Route path="/runs/:number" component={RunScreen} />
          <Route path="/references" component={ReferencesScreen} />
          <Route path="/workspace" component={WorkspaceScreen} />
          <Route>
            <Blank title="There is nothing at this address" />
          </Route>
        </Switch>
      </Suspense>
    </Boundary>
  );
}

export function App() {
  const failure = useWorkspace((state) => state.failure);
  const takeOver = useWorkspace((state) => state.takeOver);
  const [action] = useActions((state) => state.running);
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
      <main>
        <Screens />
        {action && <Waiting key={action.job.id} job={action.job} title={action.title} className="card waiting" />}
      </main>
      <Dropping />
      <Confirmation />
    </div>
  );
}
