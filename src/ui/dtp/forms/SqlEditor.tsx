import {
  acceptCompletion,
  autocompletion,
  type Completion,
  type CompletionContext,
  moveCompletionSelection,
} from '@codemirror/autocomplete';
import { defaultKeymap, history, historyKeymap } from '@codemirror/commands';
import { StandardSQL } from '@codemirror/lang-sql';
import { HighlightStyle, syntaxHighlighting } from '@codemirror/language';
import { setDiagnostics } from '@codemirror/lint';
import { EditorView, keymap, placeholder, tooltips, type ViewUpdate } from '@codemirror/view';
import { tags } from '@lezer/highlight';
import { Text } from '@mantine/core';
import { useEffect, useEffectEvent, useRef, useState } from 'react';
import { nameInFormula } from '../../../core/sql/formula';
import { FUNCTIONS } from '../../../core/sql/vocabulary';
import { useSurroundings } from './context';

interface Props {
  label: string;
  example: string;
  value: string | undefined;
  onChange(text: string): void;
  /** The dataset on each side that the formula may read. With two, fields are completed with their side. */
  sides: { target?: string; source?: string };
}

const FROM_OUTSIDE = 'outside';

/** Nothing is selected until the user asks, so Enter makes a new line. Tab takes the first completion. */
const acceptFirst = (view: EditorView) =>
  acceptCompletion(view) || (moveCompletionSelection(true)(view) && acceptCompletion(view));

const look = [
  EditorView.theme({
    '&.cm-focused': { outline: 'none' },
    '.cm-content': {
      fontFamily: 'var(--mantine-font-family-monospace)',
      fontSize: '12.5px',
      padding: '5px 3px',
      caretColor: 'currentColor',
      outline: 'none',
    },
    '.cm-placeholder': { color: 'var(--mantine-color-placeholder)' },
    '.cm-tooltip': {
      background: 'var(--mantine-color-body)',
      border: '1px solid var(--line)',
      borderRadius: '6px',
      overflow: 'hidden',
      boxShadow: 'var(--mantine-shadow-md)',
    },
    '.cm-tooltip.cm-tooltip-autocomplete > ul > li': { padding: '3px 10px' },
    '.cm-tooltip-autocomplete ul li[aria-selected]': { background: 'var(--accent-soft)', color: 'inherit' },
    '.cm-completionDetail': { color: 'var(--mantine-color-dimmed)' },
  }),
  syntaxHighlighting(
    HighlightStyle.define([
      { tag: tags.keyword, color: 'var(--accent)' },
      { tag: tags.string, color: 'var(--success)' },
      { tag: tags.number, color: 'var(--warning)' },
      { tag: tags.comment, color: 'var(--mantine-color-dimmed)' },
    ]),
  ),
];

/** A formula, with completion of fields, parameters and functions. The preview's objection is shown at its place. */
export function SqlEditor({ label, example, value = '', onChange, sides }: Props) {
  const { fields, parameters, previewed } = useSurroundings();
  const parent = useRef<HTMLDivElement>(null);
  const [editor, setEditor] = useState<EditorView>();
  const problem = previewed?.problem?.place?.formula === value ? previewed.problem : undefined;

  // Fast typing runs ahead of `value`. Putting back a text that was typed over would move the caret and lose letters.
  const typedOver = useRef(new Set<string>());
  const changed = useEffectEvent(({ startState, state, transactions }: ViewUpdate) => {
    if (transactions.some((transaction) => transaction.isUserEvent(FROM_OUTSIDE))) return;
    typedOver.current.add(startState.doc.toString());
    onChange(state.doc.toString());
  });
  const current = useEffectEvent(() => value);
  const complete = useEffectEvent((context: CompletionContext) => {
    const word = context.matchBefore(/(?:(?:target|source)\.)?(?:"[^"]*|[\p{L}\p{N}_]*)|\$\{?\w*/u);
    const before = context.state.sliceDoc(0, word?.from);
    const inQuotes = before.split("'").length % 2 === 0 || before.split('"').length % 2 === 0;
    if (!word || inQuotes || ((word.text === '' || /^\d/.test(word.text)) && !context.explicit)) return null;
    const both = sides.target !== undefined && sides.source !== undefined;
    const options: Completion[] = [
      ...Object.entries(sides).flatMap(([side, dataset]) =>
        (fields.get(dataset) ?? []).map((name) => ({
          label: (both ? `${side}.` : '') + nameInFormula(name),
          detail: 'field',
          boost: 2,
        })),
      ),
      ...parameters.map((name) => ({ label: `\${${name}}`, detail: 'parameter', boost: 1 })),
      ...'asc,desc,and,or,not,in,like,between,is null,is not null,case,when,then,else,end,nulls first'
        .split(',')
        .map((keyword) => ({ label: keyword })),
      ...FUNCTIONS.map((name) => ({ label: name, apply: `${name}(`, detail: 'function', boost: -1 })),
    ];
    return { from: word.from, options };
  });

  useEffect(() => {
    let made: EditorView | undefined;
    const make = () =>
      new EditorView({
        parent: parent.current as HTMLDivElement,
        doc: current(),
        extensions: [
          StandardSQL.language,
          look,
          history(),
          autocompletion({ override: [(context) => complete(context)], icons: false, selectOnOpen: false }),
          tooltips({ position: 'fixed' }),
          keymap.of([{ key: 'Tab', run: acceptFirst }, ...defaultKeymap, ...historyKeymap]),
          placeholder(example),
          EditorView.lineWrapping,
          EditorView.contentAttributes.of({ 'aria-label': label }),
          EditorView.updateListener.of((update) => update.docChanged && changed(update)),
        ],
      });
    // In a task of its own: a form with several editors would otherwise hold the page up.
    const timer = setTimeout(() => {
      made = make();
      setEditor(made);
    });
    return () => {
      clearTimeout(timer);
      made?.destroy();
    };
  }, [label, example]);

  useEffect(() => {
    if (!editor) return;
    if (editor.state.doc.toString() !== value) {
      if (typedOver.current.has(value)) return;
      editor.dispatch({ changes: { from: 0, to: editor.state.doc.length, insert: value }, userEvent: FROM_OUTSIDE });
    }
    typedOver.current.clear();
    const { from = 0, to = 0 } = problem?.place ?? {};
    editor.dispatch(
      setDiagnostics(editor.state, problem ? [{ from, to, severity: 'error', message: problem.message }] : []),
    );
  });

  return (
    <div style={{ minWidth: 0, flex: 1 }}>
      <div ref={parent} className="sql" data-invalid={problem ? true : undefined} />
      {problem && (
        <Text size="xs" c="var(--error)" mt={2} className="wrap">
          {problem.message}
        </Text>
      )}
    </div>
  );
}
