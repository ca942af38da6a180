// An Electron window with nothing in it.
import { app, BrowserWindow } from 'electron';

void app.whenReady().then(() => new BrowserWindow({ width: 1480, height: 920 }).loadURL('about:blank'));
