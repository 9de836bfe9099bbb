-- In each table the long columns come last, so that status reads past none of them.
CREATE TABLE handoffs (
    id          INTEGER PRIMARY KEY AUTOINCREMENT,
    role_id     INTEGER NOT NULL REFERENCES roles ON DELETE CASCADE,
    version     INTEGER NOT NULL,
    at          INTEGER NOT NULL,
    as_of       INTEGER NOT NULL,
    author      TEXT NOT NULL,
    task_id     INTEGER NOT NULL,
    session_row INTEGER NOT NULL,
    launch_id   INTEGER NOT NULL,
    left_behind INTEGER NOT NULL,
    git         TEXT NOT NULL,
    markdown    TEXT NOT NULL,
    UNIQUE (role_id, version)
);

CREATE TABLE handoff_files (
    role_id INTEGER PRIMARY KEY REFERENCES roles ON DELETE CASCADE,
    path    TEXT NOT NULL,
    sum     TEXT NOT NULL,
    version INTEGER NOT NULL
);

CREATE TABLE recalls (
    session_row  INTEGER PRIMARY KEY REFERENCES sessions ON DELETE CASCADE,
    window_size  INTEGER NOT NULL,
    check_state  TEXT NOT NULL,
    check_detail TEXT NOT NULL,
    check_at     INTEGER NOT NULL,
    owed         TEXT NOT NULL,
    given_in     INTEGER NOT NULL,
    wake         INTEGER NOT NULL,
    compacted_at INTEGER NOT NULL,
    launch_id    INTEGER NOT NULL,
    jobs         TEXT NOT NULL,
    lost_jobs    TEXT NOT NULL,
    parent       TEXT NOT NULL,
    told         TEXT NOT NULL
);

CREATE TABLE gauges (
    session_row  INTEGER PRIMARY KEY REFERENCES sessions ON DELETE CASCADE,
    tokens       INTEGER NOT NULL,
    window_size  INTEGER NOT NULL,
    compactions  INTEGER NOT NULL,
    stale_before INTEGER NOT NULL,
    advice       TEXT NOT NULL,
    advice_why   TEXT NOT NULL,
    cursor       TEXT NOT NULL,
    trail        TEXT NOT NULL
);
