CREATE TABLE feed (id integer, value text, dt date);
INSERT INTO feed VALUES (1, 'a', nth_day(1)), (2, 'x', nth_day(1)),
                        (1, 'b', nth_day(2)), (2, 'x', nth_day(2)),
                        (1, 'c', nth_day(3)), (1, 'd', nth_day(3));

CREATE TABLE history (id integer, value text, start_date date, end_date date);
