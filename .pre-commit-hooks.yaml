- id: chartkit-validate
  name: chartkit validate
  description: Find faults in rhythm-game charts.
  entry: chartkit validate
  language: python
  files: '(?i)(\.(sm|ssc|osu|osz|qua|qp|chart|fnfc)|(^|/)notes\.mid|(\.chart|\.engine|-chart(-[^/]+)?)\.json)$'
  require_serial: true # chartkit uses every core itself
