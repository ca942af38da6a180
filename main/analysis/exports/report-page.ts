import { html, type Content } from './html.ts';

/** The page loads nothing and runs nothing, so it is safe to pass on and reads the same in years to come. */
// prettier-ignore
export const reportPage = (title: string, body: Content) => html`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width">
<title>${title}</title>
<style>
  :root { color-scheme: light dark; --line: light-dark(#dde1e7, #2b3038); --muted: light-dark(#59616e, #9aa3b1); --fault: light-dark(#bd2430, #ff8088) }
  body { font: 14px/1.5 system-ui, sans-serif; max-width: 1040px; margin: 40px auto; padding: 0 24px; font-variant-numeric: tabular-nums }
  h1 { font-size: 24px; margin: 0 } h2 { font-size: 16px; margin: 32px 0 8px } h3 { font-size: 14px; margin: 20px 0 8px }
  table { width: 100%; border-collapse: collapse } th { text-align: left; color: var(--muted); font-weight: 500 }
  th, td { padding: 6px 16px 6px 0; border-bottom: 1px solid var(--line); vertical-align: top }
  td:first-child, .whole { white-space: nowrap } .prose { overflow-wrap: anywhere } .prose p { margin-top: 0 }
  code { font-size: 12px; overflow-wrap: anywhere } p { margin: 4px 0; white-space: pre-wrap }
  .muted, figcaption { color: var(--muted) } .fault { color: var(--fault); font-weight: 600 }
  .stills { display: grid; grid-template-columns: repeat(auto-fill, minmax(230px, 1fr)); gap: 12px }
  .plots { display: grid; grid-template-columns: repeat(auto-fill, minmax(300px, 1fr)); gap: 12px }
  .plots figcaption { padding-left: 16%; overflow-wrap: anywhere } svg text { fill: var(--muted); font-size: 10px }
  svg rect { fill: none; stroke: var(--line) } svg line { stroke: var(--muted); stroke-dasharray: 3 }
  svg path { fill: none; stroke: currentColor; stroke-width: 1.5; stroke-linecap: round; stroke-linejoin: round }
  .series-0 { color: light-dark(#2563eb, #6aa6ff) } .series-1 { color: light-dark(#c26a00, #f5b453) } .series-2 { color: light-dark(#0e8a5f, #4fd1a1) }
  .series-3 { color: light-dark(#8b46d9, #c29dff) } .series-4 { color: light-dark(#0b8296, #5fd6ea) } .series-5 { color: light-dark(#c23a8f, #f58fd0) }
  .series-6 { color: light-dark(#6b7d0c, #c3d65c) } .series-7 { color: light-dark(#667085, #aab3c2) }
  figure { margin: 0; break-inside: avoid; font-size: 12px } img { width: 100%; border-radius: 6px }
  .film { display: grid; grid-template-columns: 1fr 1fr; gap: 12px } .screen { --mark: #7c3aed; position: relative; overflow: hidden; border: 1px solid var(--line); border-radius: 6px }
  .failed .screen { --mark: #c62a31 } .screen img { display: block; border-radius: 0 } .screen svg { position: absolute; inset: 0 }
  .screen path { stroke: #fff; stroke-width: 5; vector-effect: non-scaling-stroke } .screen path + path { stroke: var(--mark); stroke-width: 2 }
  .screen span { position: absolute; padding: 1px 6px; border-radius: 4px; background: var(--mark); color: #fff; white-space: nowrap }
</style>
<h1>${title}</h1>
${body}
</html>
`.text;

// prettier-ignore
export const section = (title: string, heads: string[], rows: Content[][]) => html`
<h2>${title}</h2>
<table>
<tr>${heads.map((head) => html`<th>${head}</th>`)}</tr>
${rows.map((cells) => html`<tr>${cells.map((cell) => html`<td>${cell}</td>`)}</tr>
`)}</table>`;
