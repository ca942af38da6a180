import '@fontsource-variable/inter/index.css';
import '@fontsource-variable/jetbrains-mono/index.css';
import './ui/theme.css';
import './ui/cards.css';
import { createRoot } from 'react-dom/client';
import { App } from './shell/App.tsx';
import { pressOnce } from './shell/press-once.ts';
import { registerFeatures } from './sdk/registry.tsx';
import { FEATURES } from './features/registry.ts';

registerFeatures(FEATURES);
pressOnce(window);
const root = document.getElementById('root');
if (root) createRoot(root).render(<App />);
