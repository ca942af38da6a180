import { Bookmark, Trash2 } from 'lucide-react';
import { useState, type SubmitEvent } from 'react';
import { secretParamsOf } from '#shared/screen/profile.ts';
import { editDraft } from '../../sdk/draft.ts';
import { savePreferences } from '../../sdk/preferences.ts';
import { useManifest, useSession, useSource, useSourceInfo, type Draft } from '../../sdk/source.ts';
import { Button, IconButton } from '../../ui/Button.tsx';
import { TextInput } from '../../ui/inputs.tsx';
import { Popover, PopoverClose } from '../../ui/overlays.tsx';

/** Drafts saved by name for this world. Choosing one fills the form; it sends nothing. */
export function Presets({ draft }: { draft: Draft }) {
  const { id } = useSourceInfo();
  const presets = useSource(({ preferences }) => preferences?.presets) ?? [];
  const manifest = useManifest();
  const granted = useSession()?.actionTypes ?? [];
  const [name, setName] = useState('');
  const save = (event: SubmitEvent) => {
    event.preventDefault();
    // Settings are kept in clear, so a password is left out.
    const secrets = secretParamsOf(manifest).flatMap(({ type, param }) => (type === draft.type ? param : []));
    const params = Object.fromEntries(Object.entries(draft.params).filter(([key]) => !secrets.includes(key)));
    savePreferences(id, { presets: [{ ...draft, params, name: name.trim() }] });
    setName('');
  };
  return (
    <Popover label="Presets" trigger={<IconButton icon={Bookmark} label="Presets" />}>
      <form className="row" onSubmit={save}>
        <TextInput
          className="grow"
          aria-label="Preset name"
          placeholder="Name this draft"
          value={name}
          onChange={setName}
        />
        <Button type="submit" disabled={name.trim() === ''}>
          {presets.some((preset) => preset.name === name.trim()) ? 'Replace' : 'Save'}
        </Button>
      </form>
      {presets.length === 0 && <p className="muted">No preset has been saved for this world.</p>}
      {presets.map(({ name: presetName, ...saved }) => (
        <div key={presetName} className="row preset">
          <PopoverClose asChild>
            <Button
              look="quiet"
              className="grow"
              disabled={!granted.includes(saved.type)}
              onClick={() => editDraft(id, saved)}
            >
              <span className="clip">{presetName}</span>
              <code className="clip">{saved.type}</code>
            </Button>
          </PopoverClose>
          <IconButton
            icon={Trash2}
            label={`Delete ${presetName}`}
            onClick={() => savePreferences(id, { removedPreset: presetName })}
          />
        </div>
      ))}
    </Popover>
  );
}
