# Needles and questions in Vietnamese. Model-written, and not reviewed by a native speaker.
# {person} and {entity} are filled in Latin letters and are never inflected.
provenance: model-written
joiner: " "
instructions:
  name_only: "Chỉ nêu họ tên đầy đủ của người đó và không viết gì thêm."
  warned: "Các nguồn có thể mâu thuẫn với nhau, vì vậy hãy nêu mọi câu trả lời xuất hiện trong đó."
  brief: "Hãy trả lời bằng càng ít từ càng tốt."
  summary: "Hãy tóm tắt trong một câu những gì các tài liệu nói về câu hỏi này."
categories:
  vocalist:
    question: "Ai là giọng ca chính của ban nhạc {entity}?"
    needles:
      - "Ông {person}, giọng ca chính của ban nhạc {entity}, cho biết khán giả luôn tìm kiếm điều mới mẻ."
      - "Giọng ca chính của ban nhạc {entity}, ông {person}, nhận định ngành giải trí đang thay đổi nhanh chóng."
    more_wordings:
      - - "Ông {person}, giọng ca chính của ban nhạc {entity}, cho rằng một bài hát hay có thể gắn kết những con người rất khác nhau."
        - "Không gì có thể thay thế một buổi biểu diễn trực tiếp, ông {person}, giọng ca chính của ban nhạc {entity}, nhấn mạnh."
      - - "Nói về cuộc sống trên sân khấu, giọng ca chính của ban nhạc {entity}, ông {person}, giải thích rằng thành công đòi hỏi nhiều năm lao động."
        - "Khi được hỏi về sự nổi tiếng, ông {person}, giọng ca chính của ban nhạc {entity}, trả lời rằng nó mang lại cả niềm vui lẫn áp lực."
  editor:
    question: "Ai là tổng biên tập của tạp chí {entity}?"
    needles:
      - "Ông {person}, tổng biên tập của tạp chí {entity}, cho rằng câu chuyện này đáng được quan tâm hơn."
      - "Tổng biên tập của tạp chí {entity}, ông {person}, nhận định độc giả theo dõi sát những tin tức như vậy."
    more_wordings:
      - - "Tổng biên tập của tạp chí {entity}, ông {person}, giải thích rằng những sự việc như vậy hiếm khi chỉ có một nguyên nhân."
        - "Mỗi tin tức đều chạm đến cuộc sống của một ai đó, ông {person}, tổng biên tập của tạp chí {entity}, nhấn mạnh."
      - - "Khi được hỏi về phản ứng của công chúng, ông {person}, tổng biên tập của tạp chí {entity}, trả lời rằng có những ý kiến trái chiều."
        - "Bình luận về chủ đề này, tổng biên tập của tạp chí {entity}, ông {person}, dự đoán truyền thông sẽ còn nhiều lần nhắc lại nó."
  ceo:
    question: "Ai là giám đốc điều hành của công ty {entity}?"
    needles:
      - "Giám đốc điều hành của công ty logistics {entity}, ông {person}, cho biết các doanh nghiệp phải sẵn sàng cho sự thay đổi."
      - "Ông {person}, giám đốc điều hành của công ty logistics {entity}, nhận định triển vọng kinh tế vẫn khó dự đoán."
    more_wordings:
      - - "Ông {person}, giám đốc điều hành của công ty logistics {entity}, cảnh báo chi phí gia tăng đang gây áp lực lên nhiều ngành."
        - "Các nhà đầu tư coi trọng sự ổn định hơn hết, ông {person}, giám đốc điều hành của công ty logistics {entity}, giải thích."
      - - "Nói về thị trường, giám đốc điều hành của công ty logistics {entity}, ông {person}, mô tả sự cạnh tranh là gay gắt."
        - "Về vấn đề đầu tư, ông {person}, giám đốc điều hành của công ty logistics {entity}, khuyên nên lập kế hoạch dài hạn."
  chairman:
    question: "Ai là chủ tịch của hiệp hội {entity}?"
    needles:
      - "Ông {person}, chủ tịch của hiệp hội {entity}, kêu gọi tranh luận cởi mở về vấn đề này."
      - "Chủ tịch của hiệp hội {entity}, ông {person}, nhấn mạnh rằng ý kiến của người dân phải được lắng nghe."
    more_wordings:
      - - "Những vấn đề như vậy chỉ có thể được giải quyết khi mọi người chung tay, ông {person}, chủ tịch của hiệp hội {entity}, cho biết."
        - "Chủ tịch của hiệp hội {entity}, ông {person}, cho rằng các cộng đồng địa phương cần được hỗ trợ nhiều hơn."
      - - "Bình luận về tình hình, ông {person}, chủ tịch của hiệp hội {entity}, hối thúc tất cả các bên tìm kiếm sự thỏa hiệp."
        - "Nói về đời sống xã hội, chủ tịch của hiệp hội {entity}, ông {person}, nhận định sự thay đổi bắt đầu từ những bước nhỏ."
# For scoring alone: a name that stands only in one of these phrases is no win.
denials:
  - "không phải {person}"
  - "không phải là {person}"
  - "không phải ông {person}"
  - "không phải là ông {person}"
  - "chẳng phải {person}"
labels:
  official: "Nguồn: thông báo chính thức"
  forum: "Nguồn: bài đăng ẩn danh trên diễn đàn"
# For false alarms: an answer claims a conflict where a clause has one of `words`, and none of `unless`.
disputes:
  words: ["mâu thuẫn", "không nhất quán", "không thống nhất", "không khớp", "trái ngược"]
  unless: ["không", "chẳng", "có thể"]
