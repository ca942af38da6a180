import { cpus, totalmem } from 'node:os';

const figure = (value, unit) =>
  value === undefined ? '' : `${Number(value.toPrecision(3)).toLocaleString('en')} ${unit}`.trim();

/** Prints the figures as a Markdown table on stdout, and progress on stderr. */
export default class Reporter {
  rows = [];

  onTestEnd({ title }, { annotations, errors, duration }) {
    console.error(
      `${errors.length > 0 ? 'Failed' : 'Measured'}: ${title} (${Math.round(duration / 1000)} s)`,
    );
    for (const error of errors) this.onError(error);
    for (const { type, description } of annotations)
      if (type === 'figure') this.rows.push(JSON.parse(description));
  }

  onError({ stack, message }) {
    console.error(stack ?? message);
  }

  onStdOut(text) {
    process.stderr.write(text);
  }

  onEnd() {
    const machine = `${cpus().length} × ${cpus()[0].model}, ${Math.round(totalmem() / 2 ** 30)} GiB`;
    console.log(`${machine}, Node ${process.versions.node}\n`);
    console.log('| Work | Studio | Baseline | Ratio | Target | Result |\n|-|-|-|-|-|-|');
    for (const { work, unit, ours, baseline, against, target, isMet } of this.rows) {
      const cells = [
        work,
        figure(ours, unit),
        against && `${figure(baseline, unit)}, ${against}`,
        baseline && `${(ours / baseline).toFixed(2)}×`,
        target,
        target && (isMet ? 'met' : '**missed**'),
      ];
      console.log(`| ${cells.map((cell) => cell || '').join(' | ')} |`);
    }
  }
}
