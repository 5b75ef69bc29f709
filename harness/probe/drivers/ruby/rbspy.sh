# rbspy record.
# needs rbspy ruby
# clock wall 100 Hz
rbspy record --silent --format collapsed --file profile --raw-file raw.gz -- ruby --disable-gems main.rb
