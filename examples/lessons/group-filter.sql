CREATE LOCAL WINDOW takings AS
  SELECT fruit, sum(amount) AS total
  FROM sales KEEP 1 HOUR
  GROUP BY fruit;

-- Here rank() counts from 0.
CREATE OUTPUT WINDOW best_three AS
  SELECT sum(total) AS together
  FROM takings
  GROUP ORDER BY total DESC
  GROUP FILTER rank() < 3;
