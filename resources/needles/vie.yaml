# Needles and questions in Vietnamese. Model-written, and not reviewed by a native speaker.
# {person} and {entity} are filled in Latin letters and are never inflected.
provenance: model-written
joiner: " "
instructions:
  name_only: "Chỉ nêu họ tên đầy đủ của người đó và không viết gì thêm."
  warned: "Các nguồn có thể mâu thuẫn với nhau, vì vậy hãy nêu mọi câu trả lời xuất hiện trong đó."
categories:
  vocalist:
    question: "Ai là giọng ca chính của ban nhạc {entity}?"
    needles:
      - "Ông {person}, giọng ca chính của ban nhạc {entity}, cho biết khán giả luôn tìm kiếm điều mới mẻ."
      - "Giọng ca chính của ban nhạc {entity}, ông {person}, nhận định ngành giải trí đang thay đổi nhanh chóng."
  editor:
    question: "Ai là tổng biên tập của tạp chí {entity}?"
    needles:
      - "Ông {person}, tổng biên tập của tạp chí {entity}, cho rằng câu chuyện này đáng được quan tâm hơn."
      - "Tổng biên tập của tạp chí {entity}, ông {person}, nhận định độc giả theo dõi sát những tin tức như vậy."
  ceo:
    question: "Ai là giám đốc điều hành của công ty {entity}?"
    needles:
      - "Giám đốc điều hành của công ty logistics {entity}, ông {person}, cho biết các doanh nghiệp phải sẵn sàng cho sự thay đổi."
      - "Ông {person}, giám đốc điều hành của công ty logistics {entity}, nhận định triển vọng kinh tế vẫn khó dự đoán."
  chairman:
    question: "Ai là chủ tịch của hiệp hội {entity}?"
    needles:
      - "Ông {person}, chủ tịch của hiệp hội {entity}, kêu gọi tranh luận cởi mở về vấn đề này."
      - "Chủ tịch của hiệp hội {entity}, ông {person}, nhấn mạnh rằng ý kiến của người dân phải được lắng nghe."
