import { type Component, Editor, HStack, type Terminal, type TUI, VStack } from "@earendil-works/pi-tui";
import { paint } from "../views/screen.ts";
import type { SessionList } from "./SessionList.ts";

/** Below this width the sessions are shown only while one is being chosen. */
const NARROW = 70;

const dim = (text: string): string => paint("dim", text);

export const makeEditor = (screen: TUI): Editor =>
  new Editor(
    screen,
    {
      borderColor: dim,
      selectList: { selectedPrefix: dim, selectedText: dim, description: dim, scrollInfo: dim, noMatch: dim },
    },
    { paddingX: 1 },
  );

export const rowsLeftBy = (below: ReadonlyArray<Component>, { columns, rows }: Terminal): number =>
  rows - below.flatMap((component) => component.render(columns)).length;

/** The sessions and the log side by side, in whatever room the rows below them leave. */
export const layOut = (sessions: SessionList, log: Component, below: ReadonlyArray<Component>): Component =>
  new VStack([
    {
      component: new HStack([
        { component: sessions, shrink: 0, visible: ({ width }) => width >= NARROW || sessions.focused },
        { component: log, basis: 0, grow: 1, minSize: 2 },
      ]),
      basis: 0,
      grow: 1,
    },
    ...below,
  ]);
