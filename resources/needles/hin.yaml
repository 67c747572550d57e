# Needles and questions in Hindi. Model-written, and not reviewed by a native speaker.
# {person} and {entity} are filled in Latin letters and are never inflected.
provenance: model-written
joiner: " "
instructions:
  name_only: "केवल उस व्यक्ति का पूरा नाम बताएँ, और कुछ नहीं।"
  warned: "स्रोतों में आपस में विरोधाभास हो सकता है, इसलिए उनमें दिया गया हर उत्तर बताएँ।"
categories:
  vocalist:
    question: "{entity} बैंड के मुख्य गायक कौन हैं?"
    needles:
      - "{entity} बैंड के मुख्य गायक {person} ने कहा कि श्रोता हमेशा कुछ नया तलाशते हैं।"
      - "{entity} बैंड के मुख्य गायक {person} ने बताया कि मनोरंजन जगत तेज़ी से बदल रहा है।"
  editor:
    question: "{entity} पत्रिका के प्रधान संपादक कौन हैं?"
    needles:
      - "{entity} पत्रिका के प्रधान संपादक {person} ने कहा कि इस मामले पर और ध्यान दिया जाना चाहिए।"
      - "{entity} पत्रिका के प्रधान संपादक {person} ने बताया कि पाठक ऐसी खबरों पर करीबी नज़र रखते हैं।"
  ceo:
    question: "{entity} कंपनी के मुख्य कार्यकारी अधिकारी कौन हैं?"
    needles:
      - "लॉजिस्टिक्स कंपनी {entity} के मुख्य कार्यकारी अधिकारी {person} ने कहा कि कारोबारों को बदलाव के लिए तैयार रहना होगा।"
      - "लॉजिस्टिक्स कंपनी {entity} के मुख्य कार्यकारी अधिकारी {person} ने बताया कि अर्थव्यवस्था की दिशा का अनुमान लगाना अब भी कठिन है।"
  chairman:
    question: "{entity} संघ के अध्यक्ष कौन हैं?"
    needles:
      - "{entity} संघ के अध्यक्ष {person} ने इस मुद्दे पर खुली बहस का आह्वान किया।"
      - "{entity} संघ के अध्यक्ष {person} ने ज़ोर देकर कहा कि नागरिकों की राय सुनी जानी चाहिए।"
