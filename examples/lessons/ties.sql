CREATE LOCAL WINDOW scores AS
  SELECT player, count(*) AS n
  FROM goals KEEP 1 HOUR
  GROUP BY player;

CREATE OUTPUT WINDOW numbered AS
  SELECT player, n FROM scores
  QUALIFY row_number()
    OVER (ORDER BY n DESC) <= 3;

CREATE OUTPUT WINDOW ranked AS
  SELECT player, n FROM scores
  QUALIFY rank()
    OVER (ORDER BY n DESC) <= 3;

CREATE OUTPUT WINDOW dense AS
  SELECT player, n FROM scores
  QUALIFY dense_rank()
    OVER (ORDER BY n DESC) <= 3;
