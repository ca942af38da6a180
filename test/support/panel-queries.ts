/** What the panels ask of a source, by query. */
export const panelQueries = (channel = 'joints') => ({
  moment: {},
  manifest: {},
  channels: {},
  frame: { channel },
  frames: { channel, limit: 5 },
  actions: { limit: 10, withParams: true },
  events: { limit: 10 },
  findings: {},
  health: { seconds: 5 },
  extent: { withFailure: true },
  lanes: { fromNs: 0, toNs: 2e10, columns: 30 },
  places: { text: 'wave' },
  signals: { signals: [{ channel, path: '/q' }], columns: 50, looksAhead: true },
  wire: { show: 'all', search: '', expanded: [], start: 'end', count: 50 },
});

/** As pairs of name and arguments, with the forms that some take while live or zoomed in. */
export function everyPanelQuery(channel = 'joints') {
  const queries = panelQueries(channel);
  return [
    ...Object.entries(queries),
    ['lanes', { ...queries.lanes, toNs: 1e9 }],
    ['places', { text: 'a' }],
    ['signals', { signals: queries.signals.signals, spanNs: 5e9, columns: 10 }],
  ];
}
