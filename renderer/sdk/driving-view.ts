import { create } from 'zustand';
import type { SourceId } from '#shared/api/engine.ts';

/** The source whose driving view is on screen, and whether that shows only bytes. */
export const useDrivingView = create<{ shownFor?: SourceId; isUndecodable?: boolean }>(() => ({}));
