CREATE FUNCTION tidy(code string) RETURNS string
  AS upper(trim(code));

CREATE FUNCTION with_box(grams long) RETURNS long
  AS grams + 50;

CREATE OUTPUT WINDOW heaviest AS
  SELECT tidy(country) AS land,
         sum(with_box(grams)) AS weight
  FROM parcels KEEP 1 HOUR
  GROUP BY land
  ORDER BY weight DESC LIMIT 3;
