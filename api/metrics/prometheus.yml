# A Prometheus configuration that scrapes gyre serve.
#
# Put a token in the file gyre-token beside this one. The read-only token is
# enough: set read_only_token = true under [server], and copy read-token from
# the data directory.
global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files:
  - alerts.yml

scrape_configs:
  - job_name: gyre
    authorization:
      credentials_file: gyre-token
    static_configs:
      - targets: ["127.0.0.1:7072"]
