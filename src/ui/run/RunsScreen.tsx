import { useOverview } from '../backend/client';
import { Body, Screen } from '../shared/Screen';
import { RunList } from './RunList';

export default function RunsScreen() {
  const { runs } = useOverview();
  return (
    <Screen title="Runs">
      <Body>
        <RunList runs={runs} named />
      </Body>
    </Screen>
  );
}
