# shellcheck shell=sh
# rbspy record.
# needs rbspy ruby
# version rbspy --version
rbspy record --silent --format collapsed --file profile --raw-file raw.gz -- ruby main.rb
