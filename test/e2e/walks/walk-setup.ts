import { runCommand } from '../fixtures.ts';

export const answerOpenDialog = (app, filePaths) =>
  app.evaluate(
    ({ dialog }, paths) => void (dialog.showOpenDialog = async () => ({ filePaths: paths })),
    filePaths,
  );

/** Runs a command that asks for files, and answers the system's dialog with these. */
export async function chooseFiles({ app, page }, filePaths, command = 'Open a recording or log…') {
  await answerOpenDialog(app, filePaths);
  await runCommand(page, command);
}

/** For a walk that asserts nothing of the 3D view: WebGL is then paid for only where pictures are taken. */
// oxlint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern
export const onlyInPictures = ({}, use, info) => use(info.project.name === 'screenshots');
