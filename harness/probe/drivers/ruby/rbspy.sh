# rbspy record.
# needs rbspy ruby
rbspy record --silent --format collapsed --file profile --raw-file raw.gz -- ruby main.rb
