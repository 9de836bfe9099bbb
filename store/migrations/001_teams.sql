CREATE TABLE teams (
    id                 INTEGER PRIMARY KEY AUTOINCREMENT,
    name               TEXT NOT NULL UNIQUE,
    auto_restore       INTEGER NOT NULL,
    resume_after_limit INTEGER NOT NULL,
    paused             INTEGER NOT NULL,
    layout             TEXT NOT NULL,
    drill              TEXT NOT NULL
);

CREATE TABLE roles (
    id            INTEGER PRIMARY KEY AUTOINCREMENT,
    team_id       INTEGER NOT NULL REFERENCES teams ON DELETE CASCADE,
    name          TEXT NOT NULL,
    duty          TEXT NOT NULL,
    reports_to    INTEGER NOT NULL,
    handoff_file  TEXT NOT NULL,
    intent        TEXT NOT NULL,
    harness       TEXT NOT NULL,
    home          TEXT NOT NULL,
    dir           TEXT NOT NULL,
    model         TEXT NOT NULL,
    args          TEXT NOT NULL,
    wrapper       TEXT NOT NULL,
    repo          TEXT NOT NULL,
    branch        TEXT NOT NULL,
    binary        TEXT NOT NULL,
    path          TEXT NOT NULL,
    env           TEXT NOT NULL,
    secrets       TEXT NOT NULL,
    stray         TEXT NOT NULL,
    last_model    TEXT NOT NULL,
    last_mode     TEXT NOT NULL,
    session_row   INTEGER NOT NULL,
    problem_code  TEXT NOT NULL,
    problem_cause TEXT NOT NULL,
    problem_next  TEXT NOT NULL,
    action_text   TEXT NOT NULL,
    action_token  INTEGER NOT NULL,
    action_boot   TEXT NOT NULL,
    action_pid    INTEGER NOT NULL,
    action_start  INTEGER NOT NULL,
    UNIQUE (team_id, name)
);

CREATE TABLE sessions (
    id       INTEGER PRIMARY KEY AUTOINCREMENT,
    role_id  INTEGER NOT NULL REFERENCES roles ON DELETE CASCADE,
    harness  TEXT NOT NULL,
    home     TEXT NOT NULL,
    key      TEXT NOT NULL,
    dir      TEXT NOT NULL,
    worktree TEXT NOT NULL,
    fork_of  TEXT NOT NULL,
    mark     TEXT NOT NULL,
    talked   INTEGER NOT NULL,
    cut_off  INTEGER NOT NULL,
    turn     INTEGER NOT NULL,
    since    INTEGER NOT NULL,
    UNIQUE (role_id, harness, key)
);
CREATE INDEX sessions_key ON sessions (key);

CREATE TABLE launches (
    id          INTEGER PRIMARY KEY AUTOINCREMENT,
    role_id     INTEGER NOT NULL UNIQUE REFERENCES roles ON DELETE CASCADE,
    kind        TEXT NOT NULL,
    created     INTEGER NOT NULL,
    boot        TEXT NOT NULL,
    pid         INTEGER NOT NULL,
    start       INTEGER NOT NULL,
    agent_pid   INTEGER NOT NULL,
    agent_start INTEGER NOT NULL,
    pane        TEXT NOT NULL,
    verified    INTEGER NOT NULL,
    astray      INTEGER NOT NULL,
    state       TEXT NOT NULL,
    quit        INTEGER NOT NULL,
    ended       INTEGER NOT NULL
);
