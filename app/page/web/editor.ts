import { autocompletion, type Completion, type CompletionContext } from '@codemirror/autocomplete';
import { defaultKeymap, history, historyKeymap } from '@codemirror/commands';
import { bracketMatching } from '@codemirror/language';
import { type Diagnostic, setDiagnostics } from '@codemirror/lint';
import { Annotation, countColumn } from '@codemirror/state';
import { EditorView, keymap, lineNumbers, placeholder, tooltips } from '@codemirror/view';
import type { ProgramStatus } from './generated/protocol';
import { EVERYDAY_WORDS, KEYWORDS, language } from './language';

const SEVERITIES = { Error: 'error', Warning: 'warning', Notice: 'info' } as const;
const fromPage = Annotation.define<boolean>();
/** Around a line: the sidebar's padding, the borders, the line numbers and a scroll bar. */
const FRAME_PX = 80;
/** A line typed past the edge gets this much more, so that the next keys move nothing. */
const HEADROOM_PX = 160;
/** The sidebar's usual width in a window of 1280 px. */
const USUAL_PX = 333;

export class Editor {
  private readonly view: EditorView;
  private names: Completion[] = [];
  private askedPx = 0;

  constructor(parent: HTMLElement, onEdit: (text: string) => void) {
    this.view = new EditorView({
      parent,
      extensions: [
        language,
        lineNumbers(),
        history(),
        bracketMatching(),
        placeholder('SELECT …'),
        tooltips({ parent: document.body }),
        // Enter ends the line, unless an arrow key has chosen a completion.
        autocompletion({ override: [(context) => this.complete(context)], icons: false, selectOnOpen: false }),
        keymap.of([...defaultKeymap, ...historyKeymap]),
        EditorView.contentAttributes.of({ 'aria-label': 'Program', tabindex: '0' }),
        EditorView.updateListener.of(({ docChanged, transactions, state }) => {
          if (!docChanged) return;
          const isEdit = !transactions.some((change) => change.annotation(fromPage));
          const isPaste = transactions.some((change) => change.isUserEvent('input.paste'));
          // A filter's value rewrites the program with each key too.
          this.askForRoom(isEdit ? !isPaste : this.view.root.activeElement?.matches('.question input') === true);
          if (isEdit) onEdit(state.doc.toString());
        }),
      ],
    });
  }

  setText(text: string): void {
    const { doc } = this.view.state;
    if (doc.toString() === text) return;
    this.view.dispatch({ changes: { from: 0, to: doc.length, insert: text }, annotations: fromPage.of(true) });
  }

  setStatus({ diagnostics, completions }: ProgramStatus): void {
    this.names = completions.map(({ label, insert, kind, detail }) => ({
      label,
      apply: insert,
      detail,
      boost: kind === 'Function' ? 0 : 1,
    }));
    const marks = diagnostics.map(
      ({ severity, from, to, message, help }): Diagnostic => ({
        from: this.clamp(from),
        to: this.clamp(to),
        severity: SEVERITIES[severity],
        message: help ? `${message}\n${help}` : message,
      }),
    );
    this.view.dispatch(setDiagnostics(this.view.state, marks));
  }

  select(from: number, to: number): void {
    this.view.dispatch({ selection: { anchor: this.clamp(from), head: this.clamp(to) }, scrollIntoView: true });
    this.view.focus();
  }

  destroy(): void {
    this.view.destroy();
  }

  /** Tells styles/program.css how wide a sidebar the longest line needs. Typing never narrows it. */
  private askForRoom(isTyping: boolean): void {
    const sidebar = this.view.dom.closest<HTMLElement>('.sidebar');
    const shell = sidebar?.parentElement;
    const neededPx = this.longestLinePx() + FRAME_PX;
    if (!shell || (isTyping && neededPx <= this.askedPx)) return;
    this.askedPx = neededPx + (isTyping && neededPx > sidebar.offsetWidth ? HEADROOM_PX : 0);
    shell.style.setProperty('--program-width', `${this.askedPx}px`);
    shell.toggleAttribute('data-long-lines', this.askedPx > USUAL_PX);
  }

  /** Reckoned from the text, since only the lines in view are drawn. */
  private longestLinePx(): number {
    const { doc, tabSize } = this.view.state;
    let columns = 0;
    for (const line of doc.iterLines()) columns = Math.max(columns, countColumn(line, tabSize));
    const pen = document.createElement('canvas').getContext('2d');
    if (!pen) return 0;
    const { fontSize, fontFamily } = getComputedStyle(this.view.contentDOM);
    pen.font = `${fontSize} ${fontFamily}`;
    return Math.ceil(columns * pen.measureText('0').width);
  }

  private clamp(offset: number): number {
    return Math.min(offset, this.view.state.doc.length);
  }

  private complete(context: CompletionContext) {
    const word = context.matchBefore(/[\p{L}_][\p{L}\d_]*/u);
    if (!word && !context.explicit) return null;
    const keywords = [...KEYWORDS, ...EVERYDAY_WORDS].map((label) => ({ label, boost: -1 }));
    return { from: word?.from ?? context.pos, options: [...this.names, ...keywords] };
  }
}
