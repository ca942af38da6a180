import type { PlotLine, QueryResult } from '#shared/api/queries.ts';
import type { ActionView } from '#shared/model/action-view.ts';

export interface ChartData extends QueryResult<'signals'> {
  refs: PlotLine[];
  actions: ActionView[];
  selectedNs?: number;
  size: { width: number; height: number };
  scheme: string;
  /** Whether it goes on past the cursor, which is then a line in it. */
  looksAhead: boolean;
}
