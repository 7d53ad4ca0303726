CREATE INPUT CURSOR laps ORDERED BY (day);

CREATE CURSOR by_seconds AS
  SELECT * FROM laps
  ORDER BY seconds;

CREATE CURSOR by_day_and_seconds AS
  SELECT * FROM laps
  ORDER BY day, seconds;
