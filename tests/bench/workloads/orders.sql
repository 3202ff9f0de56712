-- SPDX-License-Identifier: BSD-2-Clause
-- Inserts, an index, a join and a sort.
CREATE TABLE orders(id INTEGER PRIMARY KEY, customer INTEGER, item TEXT, price REAL);
WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 400000)
INSERT INTO orders SELECT i, i * 7919 % 200003, printf('item-%d', i * 31 % 9973), i % 977 / 7.0 FROM n;
CREATE INDEX by_customer ON orders(customer);
SELECT a.item, sum(b.price) AS total FROM orders a JOIN orders b USING (customer)
GROUP BY a.item ORDER BY total DESC LIMIT 3;
