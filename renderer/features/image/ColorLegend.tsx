import { useState } from 'react';
import { COLOR_MAPS, cssGradient, type ColorMap } from '../../ui/color-maps.ts';
import type { PanelParams } from '../../sdk/panel.ts';
import { NumberInput, Select, type Typed } from '../../ui/inputs.tsx';
import type { DecodeRequest } from './decoding.ts';

interface ColorLegendProps {
  colorMap: ColorMap;
  unit: string | undefined;
  /** The range that the picture is coloured by now. */
  inUse: { min: number; max: number };
  range: DecodeRequest['range'];
  onChange: (change: PanelParams) => void;
}

/** The ramp with its two ends. An end that is left empty follows the frame. */
export function ColorLegend({ colorMap, unit, inUse, range, onChange }: ColorLegendProps) {
  const [typed, setTyped] = useState<Record<'min' | 'max', Typed>>({ min: range.min, max: range.max });
  const end = (name: 'min' | 'max', label: string) => {
    const change = (value: Typed) => {
      setTyped({ ...typed, [name]: value });
      if (typeof value !== 'string') onChange({ [name]: value });
    };
    const automatic = Number.isFinite(inUse[name])
      ? String(unit ? Number(inUse[name].toPrecision(3)) : inUse[name])
      : 'auto';
    return (
      <NumberInput
        aria-label={label}
        title={`${label}; empty follows the frame`}
        unit={unit}
        placeholder={automatic}
        value={typed[name]}
        onChange={change}
      />
    );
  };
  return (
    <div className="toolbar image-legend">
      {end('min', 'Low end of the colours')}
      <span className="grow image-ramp" style={{ background: cssGradient(colorMap) }} />
      {end('max', 'High end of the colours')}
      <Select
        label="Colour map"
        value={colorMap}
        options={COLOR_MAPS}
        onChange={(name) => onChange({ colorMap: name })}
      />
    </div>
  );
}
