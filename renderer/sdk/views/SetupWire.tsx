import { EmbeddedPanel } from './EmbeddedViewer.tsx';

/** The wire, beside a card about a source that has no session yet. */
export function SetupWire() {
  return (
    <section className="card panel setup-wire" aria-label="Wire">
      <h2>Wire</h2>
      <EmbeddedPanel kind="wire" />
    </section>
  );
}
