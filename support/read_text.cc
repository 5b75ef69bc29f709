#include "support/read_text.h"

#include <iconv.h>

namespace plumbline {

std::string DecodeText(std::string file) {
  if (file.starts_with("\xef\xbb\xbf")) return file.erase(0, 3);
  if (!file.starts_with("\xff\xfe") && !file.starts_with("\xfe\xff"))
    return file;
  std::string text(2 * file.size(), '\0');
  char* in = file.data();
  char* out = text.data();
  size_t unread = file.size();
  size_t room = text.size();
  iconv_t converter = iconv_open("UTF-8", "UTF-16");
  iconv(converter, &in, &unread, &out, &room);
  iconv_close(converter);
  return unread > 0 ? file : text.erase(text.size() - room);
}

}  // namespace plumbline
