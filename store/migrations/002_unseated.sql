CREATE TABLE origins (
    role_id     INTEGER PRIMARY KEY REFERENCES roles ON DELETE CASCADE,
    title       TEXT NOT NULL,
    branch      TEXT NOT NULL,
    active      INTEGER NOT NULL,
    long_idle   INTEGER NOT NULL,
    candidates  TEXT NOT NULL,
    dropped     TEXT NOT NULL,
    login       TEXT NOT NULL,
    kept_launch INTEGER NOT NULL
);

CREATE TABLE former_seats (
    key      TEXT NOT NULL,
    harness  TEXT NOT NULL,
    home     TEXT NOT NULL,
    settings TEXT NOT NULL,
    dropped  TEXT NOT NULL,
    PRIMARY KEY (key, harness, home)
);

CREATE TABLE dismissals (
    boot  TEXT NOT NULL,
    pid   INTEGER NOT NULL,
    start INTEGER NOT NULL,
    key   TEXT NOT NULL
);

CREATE TABLE native_teams (
    home  TEXT NOT NULL,
    name  TEXT NOT NULL,
    copy  TEXT NOT NULL,
    saved INTEGER NOT NULL,
    PRIMARY KEY (home, name)
);
