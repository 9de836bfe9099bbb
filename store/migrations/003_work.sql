-- A role's id is 0 where there is none, or for the user, and -1 for Regroup.
CREATE TABLE tasks (
    id          INTEGER PRIMARY KEY AUTOINCREMENT,
    team_id     INTEGER NOT NULL REFERENCES teams ON DELETE CASCADE,
    title       TEXT NOT NULL,
    state       TEXT NOT NULL,
    assignee_id INTEGER NOT NULL,
    reviewer_id INTEGER NOT NULL,
    position    INTEGER NOT NULL,
    created     INTEGER NOT NULL,
    started     INTEGER NOT NULL,
    updated     INTEGER NOT NULL,
    criteria    TEXT NOT NULL,
    description TEXT NOT NULL
);
CREATE INDEX tasks_order ON tasks (team_id, position);
CREATE INDEX tasks_column ON tasks (team_id, state, position);
CREATE INDEX tasks_assignee ON tasks (assignee_id, state, position);
CREATE INDEX tasks_reviewer ON tasks (reviewer_id, state, position);

CREATE TABLE dependencies (
    task_id INTEGER NOT NULL REFERENCES tasks ON DELETE CASCADE,
    on_id   INTEGER NOT NULL,
    PRIMARY KEY (task_id, on_id)
) WITHOUT ROWID;
CREATE INDEX dependencies_on ON dependencies (on_id);

CREATE TABLE task_events (
    id      INTEGER PRIMARY KEY,
    task_id INTEGER NOT NULL REFERENCES tasks ON DELETE CASCADE,
    at      INTEGER NOT NULL,
    by_id   INTEGER NOT NULL,
    by_name TEXT NOT NULL,
    change  TEXT NOT NULL,
    comment TEXT NOT NULL
);
CREATE INDEX task_events_task ON task_events (task_id);

CREATE TABLE messages (
    id        INTEGER PRIMARY KEY AUTOINCREMENT,
    team_id   INTEGER NOT NULL REFERENCES teams ON DELETE CASCADE,
    from_id   INTEGER NOT NULL,
    from_name TEXT NOT NULL,
    to_id     INTEGER NOT NULL,
    to_name   TEXT NOT NULL,
    state     TEXT NOT NULL,
    note      INTEGER NOT NULL,
    task_id   INTEGER NOT NULL,
    at        INTEGER NOT NULL,
    first     INTEGER NOT NULL,
    asked     INTEGER NOT NULL,
    topic     TEXT NOT NULL,
    counted   INTEGER NOT NULL,
    parcel_id INTEGER NOT NULL,
    text      TEXT NOT NULL
);
CREATE INDEX messages_team ON messages (team_id);
CREATE INDEX messages_from ON messages (from_id, team_id);
CREATE INDEX messages_to ON messages (to_id, team_id);
CREATE INDEX messages_task ON messages (task_id) WHERE task_id != 0;
CREATE INDEX messages_waiting ON messages (to_id) WHERE state IN ('queued', 'held');
CREATE INDEX messages_counted ON messages (from_id, to_id, at) WHERE counted;

-- The watcher fills this in batches, so that a send does not pay for it.
CREATE VIRTUAL TABLE message_words USING fts5(text, content='', detail=none, tokenize=trigram);

CREATE TABLE parcels (
    id          INTEGER PRIMARY KEY AUTOINCREMENT,
    role_id     INTEGER NOT NULL UNIQUE REFERENCES roles ON DELETE CASCADE,
    key         TEXT NOT NULL,
    launch_id   INTEGER NOT NULL,
    session_row INTEGER NOT NULL,
    mark        TEXT NOT NULL,
    taken       INTEGER NOT NULL
);

CREATE TABLE notices (
    id      INTEGER PRIMARY KEY AUTOINCREMENT,
    team_id INTEGER NOT NULL REFERENCES teams ON DELETE CASCADE,
    kind    TEXT NOT NULL,
    role    TEXT NOT NULL,
    at      INTEGER NOT NULL,
    seen    INTEGER NOT NULL,
    piped   INTEGER NOT NULL,
    text    TEXT NOT NULL
);
CREATE INDEX notices_unseen ON notices (id) WHERE NOT seen;
CREATE INDEX notices_unpiped ON notices (id) WHERE NOT piped;

CREATE TABLE told (
    subject TEXT PRIMARY KEY,
    at      INTEGER NOT NULL
) WITHOUT ROWID;

CREATE TRIGGER role_removed AFTER DELETE ON roles BEGIN
    UPDATE messages SET state = 'cancelled', parcel_id = 0 WHERE to_id = old.id AND state IN ('queued', 'held');
    INSERT INTO task_events (task_id, at, by_id, by_name, change, comment)
        SELECT id, unixepoch() * 1000, -1, 'regroup', 'the role ' || old.name || ' was removed', ''
        FROM tasks WHERE assignee_id = old.id OR reviewer_id = old.id;
    UPDATE tasks SET assignee_id = 0, state = iif(state = 'doing', 'todo', state) WHERE assignee_id = old.id;
    UPDATE tasks SET reviewer_id = 0 WHERE reviewer_id = old.id;
END;
