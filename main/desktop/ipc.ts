// The only way from the page into the main process. Each message is checked for its sender and its shape.
import type { IpcMainEvent, IpcMainInvokeEvent, WebContents } from 'electron';
import Type, { type Static } from 'typebox';
import { Check } from 'typebox/schema';
import { DESKTOP_CHANNELS, PATH_PURPOSES } from '#shared/api/desktop.ts';
import { isPageUrl } from './page-protocol.ts';

const { Optional, Tuple } = Type;
const Text = Type.String();
const Flag = Type.Boolean();

const MenuCommand = Type.Object({
  id: Text,
  menu: Text,
  submenu: Optional(Text),
  title: Text,
  shortcut: Optional(Text),
  isEnabled: Flag,
  isChecked: Optional(Flag),
});

const ARGUMENTS = {
  enginePort: Tuple([]),
  setMenu: Tuple([Type.Array(MenuCommand)]),
  choosePaths: Tuple([Type.Enum(PATH_PURPOSES), Type.Union([Text, Type.Undefined()])]),
  showInFolder: Tuple([Text]),
  showApprovals: Tuple([
    Type.Object({ isOnDuty: Flag, waiting: Type.Integer({ minimum: 0, maximum: 2 ** 31 - 1 }) }),
  ]),
  notify: Tuple([Text, Text, Flag]),
  copyDiagnostics: Tuple([Text]),
};

type Arguments = { [Name in keyof typeof ARGUMENTS]: Static<(typeof ARGUMENTS)[Name]> };

/** Serves one channel, whether the page sends on it or invokes it. */
export function servePageCall<Name extends keyof Arguments>(
  page: WebContents,
  name: Name,
  serve: (...args: Arguments[Name]) => unknown,
): void {
  const call = ({ senderFrame }: IpcMainEvent | IpcMainInvokeEvent, args: unknown[]) => {
    const isOurs = senderFrame === page.mainFrame && isPageUrl(senderFrame.url);
    if (!isOurs || !Check(ARGUMENTS[name], args)) throw new Error(`A call of ${name} was refused.`);
    return serve(...(args as Arguments[Name]));
  };
  page.ipc.handle(DESKTOP_CHANNELS[name], (event, ...args: unknown[]) => call(event, args));
  page.ipc.on(DESKTOP_CHANNELS[name], (event, ...args: unknown[]) => call(event, args));
}
