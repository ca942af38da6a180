import { Gamepad2, Joystick, MousePointerClick, SlidersHorizontal, Video } from 'lucide-react';
import type { Feature } from '../../sdk/feature.ts';
import { controlCommands } from './control/control-commands.ts';
import { ControlStatus } from './control/ControlStatus.tsx';
import { HandBackDialog } from './control/HandBackDialog.tsx';
import { TakeControlDialog } from './control/TakeControlDialog.tsx';
import { DrivingKeys } from './DrivingKeys.tsx';

declare module '../../sdk/dialog.ts' {
  interface DialogProps {
    'take-control': object;
    'hand-back': object;
  }
}

export const teleop: Feature = {
  panels: {
    drive: {
      title: 'Drive',
      icon: Gamepad2,
      home: 'right',
      load: () => import('./drive/DrivePanel.tsx'),
    },
    'driving-view': {
      title: 'Driving view',
      icon: Video,
      home: 'stage',
      load: () => import('./driving-view/DrivingViewPanel.tsx'),
    },
    'screen-control': {
      title: 'Screen control',
      icon: MousePointerClick,
      home: 'stage',
      load: () => import('./screen/ScreenControlPanel.tsx'),
    },
    sticks: {
      title: 'Sticks',
      icon: Joystick,
      home: 'below',
      load: () => import('./sticks/SticksPanel.tsx'),
    },
    mapping: {
      title: 'Mapping',
      icon: SlidersHorizontal,
      home: 'below',
      load: () => import('./mapping/MappingPanel.tsx'),
    },
  },
  commands: { Control: controlCommands },
  dialogs: {
    'take-control': { View: TakeControlDialog, needsSource: true },
    'hand-back': { View: HandBackDialog, needsSource: true },
  },
  titleItems: ControlStatus,
  shortcutSections: DrivingKeys,
};
